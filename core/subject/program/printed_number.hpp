// Numbers as programs print them, in the midst of other text.
#pragma once

#include <optional>
#include <string_view>

namespace culab {

constexpr std::size_t longest_number = 64;

struct Printed {
  double value = 0;
  double step = 1;  // Of its last digit.
  std::size_t length = 0;
};

/// These three are false past the end of the text.
bool is_digit(std::string_view text, std::size_t at);
bool is_letter(std::string_view text, std::size_t at);
bool is_part_of_name(std::string_view text, std::size_t at);

/// False in the middle of a number.
bool may_start_number(std::string_view text, std::size_t at);

/// The number that the text starts with, or nan or inf.
std::optional<Printed> read_number(std::string_view text);

/// How long the number is if what follows it belongs to it, as it may in 0,125, 1 234, 1:30.5,
/// 12_000, 5k and 0x10.
std::size_t longest_reading(std::string_view text, std::size_t end);

}  // namespace culab
