// The rates that no code can pass on a card. docs/measurement.md gives the rules.

#include <algorithm>

#include "analyse/peaks.hpp"

namespace culab {
namespace {

/// The most that one multiprocessor does in a clock, on the best card of an architecture.
struct Architecture {
  std::string_view name;
  double operations;  // On dense 16-bit numbers, by any unit.
  double l2_bytes;
};

const std::vector<Architecture> architectures{
    {"sm_60", 256, 48},  {"sm_61", 256, 48},   {"sm_70", 1024, 48},  {"sm_75", 1024, 48},
    {"sm_80", 2048, 48}, {"sm_86", 1024, 48},  {"sm_87", 2048, 64},  {"sm_89", 1024, 48},
    {"sm_90", 4096, 48}, {"sm_100", 8192, 96}, {"sm_103", 8192, 96}, {"sm_120", 2048, 64}};

constexpr double l1_bytes = 128;  // The same, for loads and stores of any kind.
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

  const Architecture* known = find_named(architectures, card.architecture);
  if (known == nullptr || clocks == 0) return std::nullopt;
  if (!may_stay_in_l1(work, *result.timing) && rate > clocks * known->l2_bytes)
    return Ceiling{"its L2 cache", rate, clocks * known->l2_bytes, Unit::bytes_per_second};

  // Wide numbers may be narrowed on the way. Narrow ones may be sparse, and twice as quick again.
  const double operations = clocks * known->operations * 4 / std::clamp(work.narrowest, 1, 4);
  if (work.flops / seconds > boost * operations)
    return Ceiling{"its fastest units", work.flops / seconds, operations, Unit::flops};
  return std::nullopt;
}

}  // namespace culab
