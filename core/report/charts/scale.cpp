#include "report/charts/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace culab {
namespace {

constexpr double most_ticks = 8;

/// "1.00 ms" as "1 ms".
std::string round_label(double value, Unit unit) {
  if (value == 0) return "0";
  std::string label = format_quantity(value, unit);
  const std::size_t point = label.find('.');
  if (point == std::string::npos) return label;
  std::size_t end = std::min(label.find_first_not_of("0123456789", point + 1), label.size());
  while (label[end - 1] == '0') label.erase(--end, 1);
  return end == point + 1 ? label.erase(point, 1) : label;
}

std::string power_label(int exponent) {
  constexpr auto raised = words("⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹");
  std::string label = "10";
  for (const char digit : std::to_string(exponent))
    label += digit == '-' ? "⁻" : raised.at(digit - '0');
  return label;
}

}  // namespace

bool drawable(double value) {
  return std::abs(value) < 1e100;
}

Scale::Scale(std::vector<double> values, Unit unit, Kind kind, Scaling scaling) {
  std::erase_if(values, [](double value) { return !drawable(value); });
  if (!values.empty())
    std::tie(low_, high_) = std::pair(std::ranges::min(values), std::ranges::max(values));
  logarithmic_ = kind != narrow && low_ > 1e-100 && high_ / low_ >= (kind == amount ? 50 : 16);

  const auto power_of_two = [](double value) {
    return value == std::exp2(std::round(std::log2(value)));
  };
  // 1, 2, 3 ... 100 spans widely too, but is evenly spaced.
  std::ranges::sort(values);
  if (logarithmic_ && kind == position)
    logarithmic_ = values[values.size() / 2] < 0.3 * high_ || values.size() < 4;
  if (scaling != Scaling::automatic)
    logarithmic_ = scaling == Scaling::log && low_ > 1e-100 && high_ > 1.001 * low_;
  if (logarithmic_) {
    make_logarithmic(unit, kind, unit == Unit::bytes || std::ranges::all_of(values, power_of_two));
  } else {
    make_linear(unit, kind);
  }
}

void Scale::make_logarithmic(Unit unit, Kind kind, bool binary) {
  const double base = binary ? 2 : 10;
  const double low = std::log(low_) / std::log(base), high = std::log(high_) / std::log(base);
  const auto first =
      static_cast<int>(kind == amount ? std::ceil(low - 0.2) - 1 : std::ceil(low - 1e-9));
  const auto last =
      static_cast<int>(kind == amount ? std::ceil(high - 1e-9) : std::floor(high + 1e-9));
  const auto stride =
      static_cast<int>(std::ceil((last - first + 1) / (most_ticks + (binary ? 2 : 0))));
  for (int exponent = first; exponent <= last; exponent += stride) {
    const double value = std::pow(base, exponent);
    ticks_.push_back({value, !binary && unit == Unit::none && high_ >= 1e6
                                 ? power_label(exponent)
                                 : round_label(value, unit)});
  }
  if (kind == amount)
    std::tie(low_, high_) = std::pair(std::pow(base, first), std::pow(base, last));
}

void Scale::make_linear(Unit unit, Kind kind) {
  if (kind == amount) std::tie(low_, high_) = std::pair(std::min(low_, 0.0), std::max(high_, 0.0));
  if (const double size = std::max(std::abs(low_), std::abs(high_));
      high_ - low_ <= 1e-9 * size || size < 1e-100) {
    const double margin = size < 1e-100 ? 1 : size / 2;
    std::tie(low_, high_) = std::pair(low_ - (kind == amount ? 0 : margin), high_ + margin);
  }
  const double rough = (high_ - low_) / (most_ticks - 2),
               decade = std::pow(10, std::floor(std::log10(rough)));
  double step = decade * (rough > 5 * decade   ? 10
                          : rough > 2 * decade ? 5
                          : rough > decade     ? 2
                                               : 1);
  if (unit == Unit::bytes) step = std::exp2(std::ceil(std::log2(rough)));
  if (kind == position && low_ == std::floor(low_) && high_ == std::floor(high_) &&
      unit == Unit::none && high_ - low_ > 1)
    step = std::max(step, 1.0);

  const double first = std::floor(low_ / step + 1e-9);
  const auto steps = static_cast<int>(std::ceil(high_ / step - 1e-9) - first);
  for (int i = 0; i <= steps; ++i)
    ticks_.push_back({(first + i) * step, round_label((first + i) * step, unit)});
  std::tie(low_, high_) = std::pair(ticks_.front().value, ticks_.back().value);
}

double Scale::place(double value) const {
  const double share = logarithmic_ ? std::log(value / low_) / std::log(high_ / low_)
                                    : (value - low_) / (high_ - low_);
  return std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0);
}

}  // namespace culab
