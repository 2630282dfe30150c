#include "subject/program/printed_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace culab {
namespace {

/// Whether a comma and just three digits stand here, as in 1,048,576.
bool is_group(std::string_view text, std::size_t at) {
  return text.substr(at).starts_with(',') && is_digit(text, at + 1) && is_digit(text, at + 2) &&
         is_digit(text, at + 3) && !is_digit(text, at + 4);
}

}  // namespace

bool is_digit(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

bool is_letter(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
}

bool is_part_of_name(std::string_view text, std::size_t at) {
  return is_letter(text, at) || is_digit(text, at) || (at < text.size() && text[at] == '_');
}

std::optional<Printed> read_number(std::string_view text) {
  std::string digits(text.substr(0, longest_number));
  std::size_t dropped = digits.starts_with('+') ? 1 : 0;
  digits.erase(0, dropped);
  const std::size_t start = digits.starts_with('-') ? 1 : 0;
  std::size_t end = start;
  while (is_digit(digits, end)) ++end;
  const bool grouped = end > start && end - start <= 3 && digits[start] != '0';
  for (; grouped && is_group(digits, end); end += 3) {
    digits.erase(end, 1);
    ++dropped;
  }
  // Fortran writes 1.5D-03.
  const std::size_t mark = digits.find_first_not_of(".0123456789", end);
  if (mark > end && mark != digits.npos &&
      (digits.compare(mark, 2, "D+") == 0 || digits.compare(mark, 2, "D-") == 0))
    digits[mark] = 'e';

  Printed number;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), number.value);
  if (read.ec == std::errc::invalid_argument) return std::nullopt;
  digits.resize(read.ptr - digits.data());
  if (read.ec == std::errc::result_out_of_range)
    number.value = std::strtod(digits.c_str(), nullptr);
  number.length = digits.size() + dropped;
  if (is_letter(digits, start) && is_part_of_name(text, number.length))
    return std::nullopt;  // "info"

  const std::size_t exponent = std::min(digits.find_first_of("eE"), digits.size());
  const double decimals = exponent > end ? static_cast<double>(exponent - end - 1) : 0;
  const double power = exponent < digits.size() ? std::atof(&digits[exponent + 1]) : 0;
  number.step = std::pow(10, power - decimals);
  return number;
}

bool may_start_number(std::string_view text, std::size_t at) {
  return at == 0 || !(is_digit(text, at - 1) || text[at - 1] == '.' || text[at - 1] == '-' ||
                      (at > 1 && is_digit(text, at - 2) && is_group(text, at - 1)));
}

std::size_t longest_reading(std::string_view text, std::size_t end) {
  const auto skip = [&](const char* letters) {
    end = std::min(text.find_first_not_of(letters, end), text.size());
  };
  if (text.starts_with("0x") && text.size() > 2 &&
      std::isxdigit(static_cast<unsigned char>(text[2])) != 0) {
    end = 2;
    skip("0123456789abcdefABCDEF");
  }
  const std::size_t sign = is_digit(text, 0) ? 0 : 1;
  for (bool grouped = end - sign <= 3 && all_digits(text.substr(sign, end - sign)); grouped;) {
    grouped = false;
    for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
      const std::size_t next = end + space.size();
      if (!text.substr(end).starts_with(space) || !is_digit(text, next) ||
          !is_digit(text, next + 1) || !is_digit(text, next + 2) || is_digit(text, next + 3))
        continue;
      end = next + 3;
      grouped = true;
    }
  }
  while (is_digit(text, end - 1) && is_digit(text, end + 1) &&
         contains(",.:_'", text.substr(end, 1))) {
    ++end;
    skip("0123456789");
  }
  const bool has_multiplier = is_letter(text, end) && contains("kKMGT", text.substr(end, 1)) &&
                              !is_part_of_name(text, end + 1);
  return has_multiplier ? end + 1 : end;
}

}  // namespace culab
