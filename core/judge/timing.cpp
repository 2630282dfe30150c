// What makes a time mean something else than it seems to: an impossible rate, work that escapes the
// variant's stream, and work on the host.

#include <fmt/format.h>

#include <cmath>

#include "analyse/peaks.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr double least_host_share = 0.02;  // Thousands of launches add up some pauses by chance.
constexpr double least_staged_bytes = 64 << 10;  // Less costs next to nothing to stage.

}  // namespace

Findings find_timing_flaws(const Standing& standing) {
  const Result& result = standing.row;
  if (standing.card == nullptr || !result.seconds || !result.timing) return {};
  const Timing& timing = *result.timing;
  const double seconds = result.seconds->estimate;
  Findings findings;
  const auto add = [&](FindingKind kind, Severity severity, const std::string& message,
                       const std::string& remedy) {
    findings.push_back({kind, severity, message, remedy, Origin::timing});
  };
  if (const auto ceiling = find_broken_ceiling(result, *standing.card)) {
    add(FindingKind::impossible_rate, Severity::warning,
        fmt::format(
            "The rate is above what the hardware allows: {}, where {} can reach at most {}.",
            format_quantity(ceiling->rate, ceiling->unit), ceiling->what,
            format_quantity(ceiling->most, ceiling->unit)),
        "The compiler may have dropped work, or the plugin may overstate its bytes or operations.");
  }
  if (timing.escaped) {
    add(FindingKind::escaped_work, Severity::warning,
        "Work ran on another stream without being joined to the variant's own, so culab had to "
        "wait for the whole GPU to time it.",
        "Make the variant's stream wait for the other, with cudaEventRecord and "
        "cudaStreamWaitEvent.");
  }

  const Census census = timing.census.value_or(Census{});
  if (census.pageable && census.bus_bytes >= least_staged_bytes) {
    add(FindingKind::pageable_copy, Severity::note,
        "The GPU cannot reach pageable memory, so the host first copies it through a pinned buffer "
        "of the driver's.",
        "Allocate it with cudaMallocHost.");
  }
  const std::string share =
      timing.timer == Timer::kernel
          ? "which the timer 'kernel' can leave out"
          : fmt::format(
                "which counts in its time: the GPU works for {}, or {} of it",
                time_text(census.gpu_seconds),
                format_quantity(std::min(1.0, census.gpu_seconds / seconds), Unit::percent));
  // Tracing slows the host, so the time itself must bear the census out.
  const double idle = timing.timer == Timer::kernel ? INFINITY : seconds - census.gpu_seconds;
  const auto matters = [&](double pause) {
    return std::min(idle, pause) > std::max(least_host_work, least_host_share * seconds);
  };
  if (matters(census.host_seconds)) {
    add(FindingKind::host_work, Severity::warning,
        fmt::format("A run spends {} in work of its own on the host, {}.",
                    time_text(std::min(idle, census.host_seconds)), share),
        "Move what need not be timed to the set-up.");
  }
  if (matters(census.allocation_seconds)) {
    add(FindingKind::allocation, Severity::note,
        fmt::format("A run spends {} allocating and freeing memory, {}.",
                    time_text(std::min(idle, census.allocation_seconds)), share),
        "Allocate in the set-up, or with cudaMallocAsync.");
  }
  return findings;
}

}  // namespace culab
