#include "analyse/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/causes.hpp"
#include "analyse/peaks.hpp"

namespace culab {
namespace {

// The shares from which each cause is called the limit: of the time, and of the memory's peak.
constexpr double launch_share = 0.5, cache_share = 0.6, memory_share = 0.75;
constexpr double arithmetic_share = 0.6;  // Of the peak of the unit that the plugin names.

/// Even with a cold cache, what a run writes can end in L2.
bool stays_in_cache(const Work& work, const Timing& timing, const Card& card, double seconds) {
  if (work.footprint <= 0 || work.footprint > card.l2_cache) return false;
  const bool reused = timing.cache == Cache::warm || work.bytes > 2 * work.footprint;
  return reused || std::min(work.inputs, work.bytes) < memory_share * card.peak_bandwidth * seconds;
}

/// A card may have a faster way to the host than PCIe, and then no share is given.
std::string describe_copying(const Census& census, const Card& card, double seconds) {
  const double share =
      card.link_bandwidth > 0 ? census.bus_bytes / seconds / card.link_bandwidth : 0;
  return fmt::format(
      "{}{}",
      census.pageable ? "staging pageable memory on the host" : "copying between host and GPU",
      share > 0 && share <= 1 ? fmt::format(" ({} of the PCIe link)", percent_text(share)) : "");
}

Limit find_limit_from_rates(const Result& result, const Card& card, double seconds) {
  const Work& work = result.work;
  const double share = card.peak_bandwidth > 0 ? work.bytes / seconds / card.peak_bandwidth : 0;
  const std::string of_memory = percent_text(share) + " of the memory's peak";
  const auto peak = peak_of(card, work.arithmetic);
  const double busy = peak ? work.flops / seconds / *peak : 0;
  const std::string_view unit = label_of(work.arithmetic);
  const std::string of_unit = fmt::format("{} of the {} peak", percent_text(busy), unit);

  if (busy >= arithmetic_share && busy > share)
    return {Cause::arithmetic, fmt::format("arithmetic ({})", of_unit)};
  const bool cached = stays_in_cache(work, *result.timing, card, seconds);
  if (cached && share >= cache_share) return {Cause::l2, "L2 cache: the data fit"};
  if (share > 1) return {Cause::l2, "L2 cache: part of the data stay there"};
  if (!cached && share >= memory_share)
    return {Cause::memory, fmt::format("memory bandwidth ({} of its peak)", percent_text(share))};
  if (const auto kernel = longest_kernel(result); kernel && has_small_grid(*kernel, card))
    return {Cause::small_grid, describe_small_grid(*kernel, card)};

  if (busy > share) return {Cause::unknown, fmt::format("unknown ({})", of_unit)};
  if (share > 0 && !is_mostly_arithmetic(work))
    return {Cause::unknown, fmt::format("unknown ({})", of_memory)};
  return {Cause::unknown, "unknown"};
}

}  // namespace

std::optional<Kernel> longest_kernel(const Result& result) {
  if (!result.timing || !result.timing->census || result.timing->census->kernels.empty())
    return std::nullopt;
  return std::ranges::max(result.timing->census->kernels, {}, &Kernel::seconds);
}

Limit find_limit(const Result& result, const Card& card) {
  if (!result.seconds || !result.timing) return {};
  const double seconds = result.seconds->estimate;
  const Timing& timing = *result.timing;
  if (timing.launch_floor >= launch_share * seconds) return {Cause::launch, "launch cost"};
  if (timing.census && timing.census->bus_copies > 0)
    return {Cause::copying, describe_copying(*timing.census, card, seconds)};
  if (has_finding(result, FindingKind::impossible_rate)) return {Cause::unknown, "unknown"};
  if (has_finding(result, FindingKind::host_work) && timing.census &&
      timing.census->gpu_seconds < seconds / 2)
    return {Cause::host, "work on the host"};
  if (result.profiles.empty()) return find_limit_from_rates(result, card, seconds);
  const Explanation explanation = explain_profile(result.profiles[0], card).front();
  return {explanation.cause, explanation.limit};
}

}  // namespace culab
