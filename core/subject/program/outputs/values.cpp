#include "subject/program/outputs/values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

namespace culab {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::optional<PrintedValue> read_hexadecimal(std::string_view rest) {
  constexpr std::size_t letters_of_address = 14, least_checksum = 8;
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_in_word));
  if (word.starts_with("0x"))
    return {
        {word, word.size() == letters_of_address ? PrintedValue::address : PrintedValue::checksum}};
  const bool is_checksum = word.size() >= least_checksum &&
                           word.find_first_not_of("0123456789abcdefABCDEF") == word.npos &&
                           word.find_first_not_of("0123456789e") != word.npos;
  return is_checksum ? std::optional<PrintedValue>({word, PrintedValue::checksum}) : std::nullopt;
}

double last_place_of(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("eE"), text.size()), point = text.find('.');
  const int exponent = end < text.size() ? std::atoi(std::string(text.substr(end + 1)).c_str()) : 0;
  return std::pow(10.0, exponent - (point < end ? static_cast<int>(end - point - 1) : 0));
}

std::optional<PrintedValue> read_decimal(std::string_view rest) {
  PrintedValue value;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value.number);
  if (error != std::errc()) return std::nullopt;
  value.text = {rest.begin(), end};
  if (!std::isfinite(value.number)) {
    if (end != rest.end() && is_in_word(*end)) return std::nullopt;  // "information"
    value.kind = PrintedValue::fraction;
  } else if (value.text.find_first_of(".eE") != rest.npos) {
    value.kind = PrintedValue::fraction;
    value.last_place = last_place_of(value.text);
  }
  return value;
}

}  // namespace

PrintedLine read_printed_line(std::string_view line) {
  PrintedLine read;
  for (std::size_t at = 0; at < line.size();) {
    std::optional<PrintedValue> value;
    if (at == 0 || !is_in_word(line[at - 1])) {
      value = read_hexadecimal(line.substr(at));
      if (!value) value = read_decimal(line.substr(at));
    }
    if (value) {
      // Padding changes with a number's width.
      if (read.form.ends_with(' ')) read.form.pop_back();
      read.form += '#';
      read.values.push_back(*value);
      at += value->text.size();
    } else if (std::isspace(static_cast<unsigned char>(line[at++])) == 0) {
      read.form += line[at - 1];
    } else if (!read.form.empty() && !read.form.ends_with(' ')) {
      read.form += ' ';
    }
  }
  if (read.form.ends_with(' ')) read.form.pop_back();
  return read;
}

}  // namespace culab
