#include "passes/probes/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "base/names.hpp"

namespace culab {
namespace {

constexpr double over_tolerance = 4, over_usual = 4, over_nudge = 16;
constexpr double largest_share = 0.02;  // Of a value, that sums or a nudge may account for.
constexpr double many_elements = 64;    // The largest error among so many is no fluke.
constexpr double over_calibrated = 2, honest_roundings = 16;
constexpr int nudges = 6;

/// A sum may round once for each element of the inputs.
double error_of_sums(const Glimpse& glimpse, const Accuracy& output, double expected) {
  const double share = std::min(largest_share, count_elements(glimpse) * output.epsilon);
  return std::max(share, 4 * output.epsilon) * std::max(std::abs(expected), output.typical);
}

}  // namespace

bool may_be_rounding(const Glimpse& glimpse, const Accuracy& output,
                     const std::vector<Accuracy>& usual, const NudgedValue& nudged_value) {
  const Miss miss = output.miss.value_or(Miss{});
  if (miss.doubtful) return true;
  if (!std::isfinite(miss.error)) return false;
  // A calibrated tolerance has room for the rounding of sums already, and none for a narrower type.
  const double excused =
      output.calibrated
          ? over_calibrated * miss.allowed
          : std::max(over_tolerance * miss.allowed, error_of_sums(glimpse, output, miss.expected));
  if (miss.error <= std::max(excused, output.tiniest)) return true;

  const Accuracy* known = find_named(usual, output.name);
  Accuracy ordinary = known != nullptr ? *known : Accuracy{};
  if (output.calibrated)
    ordinary.largest_error =
        std::min(ordinary.largest_error, honest_roundings * output.epsilon * ordinary.typical);
  const bool within_usual = miss.error <= over_usual * ordinary.largest_error;
  if (within_usual && ordinary.elements >= many_elements) return true;
  if (std::ranges::none_of(glimpse.buffers, [](const CheckedBuffer& buffer) {
        return buffer.input && buffer.floating;
      }))
    return within_usual;

  // A variant that works in a narrower type than its buffers has shown that by its usual errors.
  const double share = ordinary.typical > 0 ? ordinary.largest_error / ordinary.typical : 0;
  bool moved = false;
  for (int way = 0; way < nudges; ++way) {
    const auto value = nudged_value({std::min(share, largest_share), way, miss.element});
    const double movement = std::abs(value.value_or(NAN) - miss.expected);
    if (!std::isfinite(movement) || miss.error <= over_nudge * movement) return true;
    moved |= movement > 0;
  }
  // The reference may work from a copy of the inputs, which no nudge reaches.
  return !moved && within_usual;
}

}  // namespace culab
