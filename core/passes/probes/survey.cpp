#include "passes/probes/survey.hpp"

#include <algorithm>
#include <span>

namespace culab {
namespace {

/// In all the checked buffers of a small case. A probe of it takes about a millisecond.
constexpr double small_elements = 40'000;
constexpr double most_elements = 2e8, slow_seconds = 0.02;
constexpr std::int64_t least_base_size = 16;

/// Positive if the first buffer that differs is larger in `after`.
double first_change(const Glimpse& before, const Glimpse& after) {
  for (std::size_t i = 0; i < std::min(before.buffers.size(), after.buffers.size()); ++i) {
    const double change = after.buffers[i].elements - before.buffers[i].elements;
    if (change != 0) return change;
  }
  return 0;
}

/// Buffers grow with a size. They shrink with a block's width, if they hold a result for each
/// block. A default of 0 often stands for another parameter's value, and then any change counts.
bool is_size(Prober& prober, const SizeAxis& axis, const ProbePoint& point, const Glimpse& now,
             double cap) {
  const std::int64_t value = point.size(axis.name);
  if (value < 0) return false;
  for (const std::int64_t other :
       {halved(axis, value), axis.at_least(2 * std::min(value, axis.most))}) {
    if (other == value || !axis.allows(other)) continue;
    const auto changed = prober.survey(point.with(axis.name, other).params, cap);
    if (!changed) continue;
    const double change = first_change(now, *changed);
    return change != 0 && (value == 0 || (change > 0) == (other > value));
  }
  return false;
}

/// The largest that can be, if any can.
std::optional<ProbePoint> halve_a_size(const std::vector<SizeAxis>& sizes,
                                       const ProbePoint& point) {
  std::optional<ProbePoint> smaller;
  std::int64_t largest = 0;
  for (const SizeAxis& axis : sizes) {
    const std::int64_t value = point.size(axis.name), half = halved(axis, value);
    if (half == value || half < least_base_size || value <= largest) continue;
    largest = value;
    smaller = point.with(axis.name, half);
  }
  return smaller;
}

class Surveyor {
 public:
  Surveyor(Prober& prober, const Params& measured, std::vector<SizeAxis> candidates,
           const Params& largest)
      : prober_(prober),
        candidates_(std::move(candidates)),
        largest_(largest),
        layout_{.largest = measured, .base = measured} {}

  /// A survey ends at the first buffer that passes its cap, so it is cheap at any size. With the
  /// known sizes made small it gets further, and more come to light.
  Layout survey() {
    if (const auto first = prober_.survey(layout_.largest, 1))
      discover({layout_.largest}, *first, 1);
    for (double cap = 2 * small_elements; cap < most_elements && prober_.has_time();) {
      const std::vector<ProbePoint> steps = steps_up();
      std::optional<Glimpse> glimpse;
      const auto lowest = std::ranges::find_if(steps, [&](const ProbePoint& point) {
        return (glimpse = prober_.survey(point.params, cap)).has_value();
      });
      if (!glimpse) break;
      const double least_seconds = prober_.last_seconds();
      layout_.base = lowest->params;
      if (discover(*lowest, *glimpse, cap)) continue;
      if (!glimpse->too_large) {
        climb({lowest + 1, steps.end()}, cap, least_seconds);
        break;
      }
      cap *= 8;
    }
    return layout_;
  }

 private:
  /// Tells whether any more are sizes.
  bool discover(const ProbePoint& point, const Glimpse& glimpse, double cap) {
    return 0 < std::erase_if(candidates_, [&](const SizeAxis& axis) {
             if (!is_size(prober_, axis, point, glimpse, cap)) return false;
             layout_.sizes.push_back(axis);
             layout_.largest = with_values(layout_.largest, {*find_named(largest_, axis.name)});
             return true;
           });
  }

  /// From the smallest case to the largest, doubling one size at a time.
  [[nodiscard]] std::vector<ProbePoint> steps_up() const {
    std::vector<ProbePoint> steps{{layout_.largest}};
    while (const auto smaller = halve_a_size(layout_.sizes, steps.back()))
      steps.push_back(*smaller);
    std::ranges::reverse(steps);
    return steps;
  }

  /// As far as the set-up stays small and quick. The last step may be twice as large, so that a
  /// trigger's command is probed in just its own case.
  void climb(std::span<const ProbePoint> steps, double cap, double least_seconds) {
    for (const ProbePoint& point : steps) {
      const auto glimpse = prober_.survey(point.params, cap);
      if (prober_.last_seconds() > 2 * least_seconds + slow_seconds) return;
      if (!glimpse) continue;
      if (glimpse->too_large) return;
      if (count_elements(*glimpse) <= cap / 2 || &point == &steps.back())
        layout_.base = point.params;
    }
  }

  Prober& prober_;
  std::vector<SizeAxis> candidates_;
  const Params& largest_;
  Layout layout_;
};

}  // namespace

Layout survey_sizes(Prober& prober, const Params& measured, std::vector<SizeAxis> candidates,
                    const Params& largest) {
  if (candidates.empty()) return {.largest = measured, .base = measured};
  return Surveyor(prober, measured, std::move(candidates), largest).survey();
}

}  // namespace culab
