#include "analyse/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/causes.hpp"
#include "analyse/findings.hpp"
#include "analyse/peaks.hpp"

namespace culab {
namespace {

// The shares from which each cause is called the limit: of the time, and of the memory's peak.
constexpr double launch_share = 0.5, cache_share = 0.6, memory_share = 0.75;
constexpr double arithmetic_share = 0.6;  // Of the peak of the unit that the plugin names.
constexpr double slow_clock = 0.7;        // Of the peak. Some cards run at 78% of it by default.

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
  if (has_finding(result, FindingKind::host_work) && timing.census->gpu_seconds < seconds / 2)
    return {Cause::host, "work on the host"};
  if (result.profiles.empty()) return find_limit_from_rates(result, card, seconds);
  const Explanation explanation = explain_profile(result.profiles[0], card);
  return {explanation.cause, explanation.limit};
}

Strings find_warnings(const Result& result, const Experiment& experiment, const Card* card) {
  if (!result.seconds || !result.timing) return {};
  const Timing& timing = *result.timing;
  Strings warnings;
  const auto warn = [&](bool condition, std::string text) {
    if (condition) warnings.push_back(std::move(text));
  };
  for (const Finding& finding : result.findings) {
    warn(finding.kind == FindingKind::impossible_rate || finding.kind == FindingKind::escaped_work,
         finding.message + " " + finding.remedy);
  }
  warn(timing.throttled > 0,
       "The GPU was slowed by its power or heat limit during some samples. They were kept.");
  const double peak_clock = card != nullptr ? card->peak_clock : 0;
  warn(timing.throttled == 0 && timing.sm_clock > 0 && timing.sm_clock < slow_clock * peak_clock,
       fmt::format(
           "The GPU's clock fell to under {:g}% of its peak. It may be locked, or saving power.",
           100 * slow_clock));
  warn(timing.samples == 1,
       "There was time for one sample only, so there is no interval. Raise max_time.");
  warn(timing.samples > 1 && !timing.converged,
       fmt::format("The interval did not narrow to ±{:g}%. Raise {}, or quieten the machine.",
                   100 * experiment.measure.precision,
                   timing.processes > 1 ? "repeats" : "max_time"));
  warn(timing.outliers * 5 > timing.samples,
       "More than a fifth of the samples were far outliers, so the time is not steady.");
  warn(!timing.fallback.empty(),
       fmt::format("Timed with events, which add some microseconds, because {}.", timing.fallback));
  warn(timing.timer == Timer::kernel && timing.census && !suits_tracing(*timing.census),
       "Kernel records slow work of many launches, and miss the host's part of a copy. Use the "
       "timer auto.");
  warn(experiment.plugin.build.compiler.starts_with("nvcc 12.0,"),
       "The plugin was built by nvcc 12.0, which drops some initializers. Rebuild it with 12.1 or "
       "later.");
  warn(experiment.plugin.build.debug,
       "A debug build was timed, which can be many times slower. Build with -O3 and without -G.");
  return warnings;
}

}  // namespace culab
