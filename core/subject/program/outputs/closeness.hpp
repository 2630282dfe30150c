// How far two numbers in a program's output may lie apart.
#pragma once

#include <algorithm>
#include <cmath>

namespace culab {

struct Closeness {
  double relative = 0, absolute = 0;
  double typical = 0;  // Adds this share of the mean magnitude of the numbers that belong together.
  double of_whole = 0;   // Relative, where those are all whole numbers.
  bool lenient = false;  // Lines may come in any order, last digits differ, and bytes be floats.

  [[nodiscard]] static bool within(double expected, double actual, double allowance) {
    if (std::isfinite(expected) && std::isfinite(actual))
      return std::abs(expected - actual) <= allowance;
    return expected == actual || (std::isnan(expected) && std::isnan(actual));
  }

  [[nodiscard]] double allowance(double expected, double mean_magnitude) const {
    return absolute + typical * mean_magnitude + relative * std::abs(expected);
  }
};

/// Between runs of one program. Sums of floats in another order differ by about this much, and %g
/// prints some of them as whole numbers.
constexpr Closeness between_schedules{
    .relative = 1e-3, .absolute = 1e-3, .of_whole = 1e-5, .lenient = true};

/// Between a program and its edit, as for a plugin's floats.
constexpr Closeness between_programs{.relative = 1e-4, .typical = 1e-4};

}  // namespace culab
