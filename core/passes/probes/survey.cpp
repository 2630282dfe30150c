#include "passes/probes/survey.hpp"

#include <algorithm>

namespace culab {
namespace {

/// In all the checked buffers of a small case. A probe of it takes about a millisecond.
constexpr double small_elements = 40'000;
constexpr double most_elements = 2e8;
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

}  // namespace

/// A survey ends at the first buffer that passes the cap, so it is cheap even at the measured
/// sizes. As the known sizes are halved, it gets further, and more come to light.
Layout survey_sizes(Prober& prober, const Params& measured, std::vector<SizeAxis> candidates,
                    const Params& largest) {
  Layout layout{.largest = measured, .base = measured};
  if (candidates.empty()) return layout;
  ProbePoint point{measured};
  // A case that is nearly small is left as it is, so that a trigger's command finds it again.
  const auto whole = prober.survey(with_values(measured, largest), 2 * small_elements);
  double cap = (whole && !whole->too_large ? 2 : 1) * small_elements;
  std::size_t buffers_seen = 0;
  while (cap < most_elements) {
    const auto now = prober.survey(point.params, cap);
    if (!now) break;  // The plugin refuses so small a case, so the last one must do.
    layout.base = point.params;

    const ProbePoint before = point;
    if (now->buffers.size() > buffers_seen) {
      buffers_seen = now->buffers.size();
      std::erase_if(candidates, [&](const SizeAxis& axis) {
        if (!is_size(prober, axis, before, *now, cap)) return false;
        layout.sizes.push_back(axis);
        const Params value{*find_named(largest, axis.name)};
        layout.largest = with_values(layout.largest, value);
        point.params = with_values(point.params, value);
        return true;
      });
    }
    if (point != before) continue;
    if (!now->too_large) break;
    if (const auto smaller = halve_a_size(layout.sizes, point)) {
      point = *smaller;
    } else {
      cap *= 8;
    }
  }
  return layout;
}

}  // namespace culab
