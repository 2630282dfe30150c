#include "subject/program/trace/printed_times.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "subject/program/printed_number.hpp"

namespace culab {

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
