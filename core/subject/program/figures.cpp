#include "subject/program/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace culab {
namespace {

constexpr std::size_t longest_line = std::size_t{64} << 10, longest_number = 64;

struct Printed {
  double value = 0;
  double step = 1;  // Of its last digit.
  std::size_t length = 0;
};

bool is_digit(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

/// Whether a comma and just three digits stand here, as in 1,048,576.
bool is_group(std::string_view text, std::size_t at) {
  return text.substr(at).starts_with(',') && is_digit(text, at + 1) && is_digit(text, at + 2) &&
         is_digit(text, at + 3) && !is_digit(text, at + 4);
}

bool is_letter(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
}

bool is_part_of_name(std::string_view text, std::size_t at) {
  return is_letter(text, at) || is_digit(text, at) || (at < text.size() && text[at] == '_');
}

/// The number that the text starts with, or nan or inf.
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

/// How long the number is if what follows it belongs to it, as it may in 0,125, 1 234, 1:30.5,
/// 12_000, 5k and 0x10.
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

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// "s" is not the start of "steps".
bool starts_with_words(std::string_view text, std::string_view words) {
  text = without_indent(text);
  return text.starts_with(words) && (words.empty() || !is_letter(words, words.size() - 1) ||
                                     !is_part_of_name(text, words.size()));
}

/// "loss" is not the end of "val_loss" or "val/loss", nor the start of "loss2".
bool stands_alone(std::string_view line, std::size_t at, std::string_view words, bool spaced) {
  const std::size_t end = at + words.size();
  const bool joined = at > 1 && contains("-/.", line.substr(at - 1, 1)) && is_letter(line, at - 2);
  if (is_part_of_name(words, 0) && at > 0 && (is_part_of_name(line, at - 1) || joined))
    return false;
  return !is_part_of_name(line, end - 1) ||
         !(spaced ? is_part_of_name(line, end) : is_letter(line, end));
}

/// As Python's None, Fortran's stars for a number that does not fit, and PyTorch's tensor(nan) do.
bool says_no_value(std::string_view text) {
  std::string word(text.substr(0, std::min(text.find_first_of(" ,;\r"), longest_number)));
  for (char& letter : word)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  word.erase(0, word.find_last_of("([") + 1);
  word.resize(std::min(word.find_first_of(")]"), word.size()));
  return word.starts_with("**") ||
         has({"none", "null", "n/a", "undefined", "nan", "-nan", "inf", "-inf"}, word);
}

/// Colours end in a letter, as in "\e[1mloss", which would join the name.
std::string without_colours(std::string_view line) {
  std::string plain(line);
  for (std::size_t at = 0; (at = plain.find("\033[", at)) != plain.npos;)
    plain.erase(at,
                std::min(plain.find_first_not_of("0123456789;", at + 2), plain.size()) + 1 - at);
  return plain;
}

std::optional<Figure> find_last(std::string_view line, const OutputMetric& metric) {
  std::optional<Figure> last;
  if (line.find(metric.after) == line.npos) return last;
  const std::string before = trimmed(metric.before);
  for (std::size_t at = 0; (at = line.find(before, at)) != line.npos; ++at) {
    const bool in_name = before.empty() && at > 0 && is_part_of_name(line, at - 1);
    if (before.empty() ? !may_start_number(line, at) ||
                             (in_name && (is_letter(line, at) || line.substr(at).starts_with('-')))
                       : !stands_alone(line, at, before, before != metric.before))
      continue;
    const std::string_view rest = without_indent(line.substr(at + before.size()));
    const auto number = read_number(rest);
    if (!number && !before.empty() && says_no_value(rest))
      last = {.problem = fmt::format("the output has '{}' where the number should be",
                                     shortened(rest.substr(0, rest.find(' ')), longest_number))};
    if (!number) continue;

    const bool ends_name = in_name && is_digit(line, at);  // As the 0 of "gpu0:12 ms" does.
    const std::size_t longest = ends_name ? number->length : longest_reading(rest, number->length);
    const auto fits = [&](std::size_t end) {
      return starts_with_words(rest.substr(end), metric.after);
    };
    if (fits(number->length) && (longest == number->length || !metric.after.empty())) {
      last = {number->value};
    } else if (fits(longest)) {
      last = {.problem = fmt::format("'{}' could be read in more than one way. Print a plain "
                                     "number, or include the separator or suffix in the pattern",
                                     shortened(rest.substr(0, longest), longest_number))};
    }
    at = rest.data() - line.data() + longest - 1;
  }
  return last;
}

}  // namespace

void FigureReader::add(std::string_view text) {
  if (metrics_.empty()) return;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    read_line(unfinished_.append(text.substr(0, end)));
    unfinished_.clear();
  }
  unfinished_ += text;
  if (unfinished_.size() > longest_line) unfinished_.erase(0, unfinished_.size() - longest_line);
}

Figures FigureReader::finish() {
  read_line(unfinished_);
  return figures_;
}

void FigureReader::read_line(std::string_view line) {
  const std::string plain = without_colours(line);
  for (const OutputMetric& metric : metrics_) {
    if (const auto figure = find_last(plain, metric)) figures_[metric.name] = *figure;
  }
}

Figures join_streams(Figures out, const Figures& err) {
  for (const auto& [name, second] : err) {
    Figure& first = out.try_emplace(name, second).first->second;
    if (!second.problem.empty()) first = second;
    const bool same =
        first.value == second.value || (std::isnan(first.value) && std::isnan(second.value));
    if (!first.problem.empty() || same) continue;
    first.problem = fmt::format(
        "the pattern gives {} on standard output and {} on standard error, and which came last "
        "cannot be told. Add text to the pattern that only one of the lines has",
        first.value, second.value);
  }
  return out;
}

bool shows_time(std::string_view text, double seconds) {
  constexpr double float_error = 1e-6;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text, at) || !may_start_number(text, at)) continue;
    const auto number = read_number(text.substr(at));
    if (!number || std::isinf(number->value) || number->value < 9.5 * number->step) continue;
    for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
      if (std::abs(seconds / unit - number->value) <= number->step + float_error * number->value)
        return true;
    }
  }
  return false;
}

bool speaks_of_time(std::string_view text) {
  const Strings units{"s", "ms", "us", "ns", "msec", "usec", "took"};
  const Strings stems{"time",  "timing", "elapsed", "duration", "latency", "sec",
                      "milli", "micro",  "nano",    "gflop",    "tflop"};
  std::string word;
  for (const unsigned char letter : std::string(text) + " ") {
    if (std::isalpha(letter) != 0) {
      word += static_cast<char>(std::tolower(letter));
      continue;
    }
    const auto starts_it = [&](const std::string& stem) { return word.starts_with(stem); };
    if (has(units, word) || std::ranges::any_of(stems, starts_it)) return true;
    word.clear();
  }
  return false;
}

}  // namespace culab
