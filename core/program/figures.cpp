#include "program/figures.hpp"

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

/// The number that the text starts with.
std::optional<Printed> read_number(std::string_view text) {
  std::string digits(text.substr(0, longest_number));
  std::size_t dropped = digits.starts_with('+') ? 1 : 0;
  digits.erase(0, dropped);
  std::size_t end = digits.starts_with('-') ? 1 : 0;
  while (is_digit(digits, end)) ++end;
  for (const bool grouped = end > 0 && end <= 3; grouped && is_group(digits, end); end += 3) {
    digits.erase(end, 1);
    ++dropped;
  }

  Printed number;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), number.value);
  if (read.ec != std::errc() || !std::isfinite(number.value)) return std::nullopt;
  digits.resize(read.ptr - digits.data());
  number.length = digits.size() + dropped;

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

/// Whether the sign joins two parts of one number, or may: 0x10, 12_000, or 1,5 for one and a half.
bool is_joint(std::string_view text, std::size_t at) {
  if (at == 0 || at + 1 >= text.size() || !is_digit(text, at - 1)) return false;
  if (text[at] == ',' || text[at] == '_') return is_digit(text, at + 1);
  const bool after_lone_zero = text[at - 1] == '0' && (at == 1 || !is_digit(text, at - 2));
  return text[at] == 'x' && after_lone_zero &&
         std::isxdigit(static_cast<unsigned char>(text[at + 1])) != 0;
}

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::optional<double> find_last(std::string_view line, const OutputMetric& metric) {
  std::optional<double> last;
  if (line.find(metric.after) == line.npos) return last;
  for (std::size_t at = 0; (at = line.find(metric.before, at)) != line.npos; ++at) {
    if (metric.before.empty() &&
        (!may_start_number(line, at) || (at > 0 && is_joint(line, at - 1))))
      continue;
    const std::string_view rest = without_indent(line.substr(at + metric.before.size()));
    const auto number = read_number(rest);
    if (!number) continue;
    const bool fits = metric.after.empty()
                          ? !is_joint(rest, number->length)
                          : without_indent(rest.substr(number->length)).starts_with(metric.after);
    if (fits) last = number->value;
    at = rest.data() - line.data() + number->length - 1;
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

std::map<std::string, double> FigureReader::finish() {
  read_line(unfinished_);
  return figures_;
}

void FigureReader::read_line(std::string_view line) {
  for (const OutputMetric& metric : metrics_) {
    if (const auto value = find_last(line, metric)) figures_[metric.name] = *value;
  }
}

bool shows_time(std::string_view text, double seconds) {
  constexpr double float_error = 1e-6;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text, at) || !may_start_number(text, at)) continue;
    const auto number = read_number(text.substr(at));
    if (!number || number->value < 9.5 * number->step) continue;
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
