// The rates that no code can pass on a card. docs/measurement.md gives the rules.

#include <algorithm>

#include "analyse/peaks.hpp"

namespace culab {
namespace {

constexpr double l1_bytes = 128;  // For one multiprocessor in a clock, in accesses of any kind.
constexpr double boost = 1.25;    // A card may run this far above the clock that it reports.
constexpr double l1_reuse = 32;   // Bytes that are used this often may all come from L1.

bool may_stay_in_l1(const Work& work, const Timing& timing) {
  const auto uses_shared = [](const Kernel& kernel) { return kernel.shared_bytes > 0; };
  const bool inputs_unknown = work.narrowest == 0;
  const bool loads = inputs_unknown || work.inputs > 0 || !timing.census ||
                     std::ranges::any_of(timing.census->kernels, uses_shared);
  return loads && work.bytes >= l1_reuse * work.footprint;  // Stores always go on to L2.
}

/// The bytes of one run that must have passed to or from the GPU's memory.
double memory_bytes(const Work& work, const Timing& timing, const Card& card) {
  if (work.footprint > card.l2_cache) return work.bytes - card.l2_cache;
  if (timing.cache == Cache::warm) return 0;
  const double outputs = work.footprint - work.inputs;  // They can end in L2.
  return std::min(work.bytes, work.footprint) - outputs;
}

}  // namespace

std::optional<Ceiling> find_broken_ceiling(const Result& result, const Card& card) {
  if (!result.seconds || !result.timing || result.seconds->estimate <= 0) return std::nullopt;
  const Work& work = result.work;
  const double seconds = result.seconds->estimate, rate = work.bytes / seconds;
  const double clocks = card.multiprocessors * card.peak_clock;

  if (clocks > 0 && rate > clocks * l1_bytes)
    return Ceiling{"its multiprocessors", rate, clocks * l1_bytes, Unit::bytes_per_second};
  if (card.peak_bandwidth > 0 &&
      memory_bytes(work, *result.timing, card) > 1.02 * card.peak_bandwidth * seconds)
    return Ceiling{"its memory", rate, card.peak_bandwidth, Unit::bytes_per_second};

  const Architecture* known = architecture_of(card);
  if (known == nullptr || clocks == 0) return std::nullopt;
  if (!may_stay_in_l1(work, *result.timing) && rate > clocks * known->l2_bytes)
    return Ceiling{"its L2 cache", rate, clocks * known->l2_bytes, Unit::bytes_per_second};

  // Wide numbers may be narrowed on the way. Narrow ones may be sparse, and twice as quick again.
  const double operations =
      clocks * known->narrow_operations * 4 / std::clamp(work.narrowest, 1, 4);
  if (work.flops / seconds > boost * operations)
    return Ceiling{"its fastest units", work.flops / seconds, operations, Unit::flops};
  return std::nullopt;
}

}  // namespace culab
