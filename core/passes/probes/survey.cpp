#include "passes/probes/survey.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace culab {
namespace {

/// In all the checked buffers of a small case. A probe of it takes about a millisecond.
constexpr double small_elements = 40'000;
constexpr double most_elements = 2e8, slow_seconds = 0.02;
constexpr std::int64_t least_base_size = 16, largest_exponent = 60;

/// By what factor the first buffer that differs is larger in `after`. 1 if none differs.
double growth(const Glimpse& before, const Glimpse& after) {
  for (std::size_t i = 0; i < std::min(before.buffers.size(), after.buffers.size()); ++i) {
    const double was = before.buffers[i].elements, is = after.buffers[i].elements;
    if (was != is) return is / was;
  }
  return 1;
}

/// Buffers grow with a size. They shrink with a block's width, if they hold a result for each
/// block. A default of 0 often stands for another parameter's value, and then any change counts.
bool is_size(Prober& prober, const SizeAxis& axis, const ProbePoint& point, const Glimpse& now,
             double cap) {
  const std::int64_t value = point.size(axis.name);
  if (value < 0) return false;
  // Padding may hide a smaller value. A larger one is near, since this may be an exponent.
  for (const std::int64_t other :
       {halved(axis, value), axis.at_least(std::min(value, axis.most) + 1)}) {
    if (other == value || !axis.allows(other)) continue;
    const auto changed = prober.survey(point.with(axis.name, other).params, cap);
    const double factor = changed ? growth(now, *changed) : 1;
    if (factor != 1) return value == 0 || (factor > 1) == (other > value);
  }
  return false;
}

/// Whether two steps in a row each double a buffer, as with `1 << value`.
bool is_exponent(Prober& prober, const SizeAxis& axis, const ProbePoint& point, const Glimpse& now,
                 double cap) {
  constexpr std::int64_t least = 4;
  constexpr double nearly_two = 1.8, nearly_same = 0.99;
  const std::int64_t value = point.size(axis.name);
  if (value < least || value > largest_exponent) return false;
  const std::int64_t step = axis.allows(value - 2 * axis.step) ? -axis.step : axis.step;
  const auto survey_at = [&](std::int64_t other) {
    return axis.allows(other) ? prober.survey(point.with(axis.name, other).params, cap)
                              : std::nullopt;
  };
  const auto one = survey_at(value + step), two = survey_at(value + 2 * step);
  if (!one || !two) return false;
  const double lower = step > 0 ? growth(now, *one) : growth(*two, *one);
  const double upper = step > 0 ? growth(*one, *two) : growth(*one, now);
  return lower >= nearly_two && upper >= nearly_same * lower;
}

/// The largest that can be, if any can.
std::optional<ProbePoint> halve_a_size(const std::vector<SizeAxis>& sizes,
                                       const ProbePoint& point) {
  std::optional<ProbePoint> smaller;
  std::int64_t largest = 0;
  for (const SizeAxis& axis : sizes) {
    const std::int64_t value = point.size(axis.name), half = halved(axis, value);
    const auto extent = [&](std::int64_t of) { return axis.exponent ? std::int64_t{1} << of : of; };
    if (half == value || extent(half) < least_base_size || extent(value) <= largest) continue;
    largest = extent(value);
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
    const std::size_t known = layout_.sizes.size();
    for (const SizeAxis& axis : std::exchange(candidates_, {})) {
      if (is_size(prober_, axis, point, glimpse, cap)) {
        add_size(axis, is_exponent(prober_, axis, point, glimpse, cap));
      } else {
        candidates_.push_back(axis);
      }
    }
    return layout_.sizes.size() > known;
  }

  void add_size(SizeAxis axis, bool doubles) {
    constexpr std::int64_t more_doublings = 2;
    const std::int64_t largest = ProbePoint{largest_}.size(axis.name);
    axis.exponent = doubles && largest <= largest_exponent;
    if (axis.exponent) axis.most = axis.at_least(largest + more_doublings);
    layout_.sizes.push_back(axis);
    layout_.largest = with_values(layout_.largest, {{axis.name, largest}});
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
