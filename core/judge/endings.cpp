// How a program ended, and what it left undone.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr std::size_t most_lost_lines = 4;

Finding tell_hang(const Observed& observed) {
  if (observed.trace && observed.trace->waiting && !observed.trace->unfinished.empty()) {
    const Launch& launch = observed.trace->unfinished.back();
    return finding_at(
        launch.place, FindingKind::hang, Severity::error,
        fmt::format("It {}: it was waiting for {}.", observed.ending, launch.kernel),
        "Look for a loop that never ends, or a barrier that some threads miss. If it only needs "
        "longer, raise --timeout, or 'timeout' in a config.");
  }
  return finding_at(observed.stopped_at, FindingKind::hang, Severity::error,
                    fmt::format("It {}.", observed.ending),
                    "If it only needs longer, raise --timeout, or 'timeout' in a config.");
}

Finding tell_lost_output(const ProgramTrace& trace) {
  Strings lines = split(trace.lost_output, '\n');
  const bool more = lines.size() > most_lost_lines;
  if (more) lines.resize(most_lost_lines);
  return finding_at(
      trace.unfinished.empty() ? SourceLine{} : trace.unfinished.back().place,
      FindingKind::lost_output, Severity::warning,
      fmt::format("A kernel's printf output was lost, because the program ended without waiting "
                  "for it. It would have said \"{}\"{}.",
                  join(lines, "\", \""), more ? ", and more" : ""),
      "Call cudaDeviceSynchronize() before the program exits.");
}

Finding tell_leak(const MemorySite& site) {
  const std::string bytes = format_quantity(site.unfreed_bytes, Unit::bytes);
  if (site.most_unfreed > 1) {
    return finding_at(site.place, FindingKind::leak, Severity::warning,
                      fmt::format("{} made here, {} in all, were never freed.",
                                  count_of(site.unfreed, "allocation"), bytes),
                      "Free each when its work is done, or allocate once and reuse it.");
  }
  return finding_at(site.place, FindingKind::leak, Severity::note,
                    fmt::format("{} allocated here were never freed.", bytes),
                    "The memory is released at exit, but a long-running program should free it.");
}

}  // namespace

Findings find_bad_ending(const Evidence& evidence) {
  if (!evidence.program) return {};
  const Observed& observed = *evidence.program;
  if (observed.timed_out) return {tell_hang(observed)};
  if (!observed.killed) return {};
  if (observed.trace && observed.trace->device_memory_touched) {
    const std::string made = format_place(*observed.trace->device_memory_touched);
    return {finding_at(observed.stopped_at, FindingKind::device_pointer_on_host, Severity::error,
                       fmt::format("The host used a pointer to device memory{}, and {}.",
                                   made.empty() ? "" : " from " + made, observed.ending),
                       "Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged.")};
  }
  return {finding_at(observed.stopped_at, FindingKind::host_fault, Severity::error,
                     fmt::format("It {} on the host.", observed.ending),
                     contains(observed.ending, "SIGSEGV")
                         ? "Look for a null or freed pointer, an index out of range, or an array "
                           "too large for the stack."
                         : "Its output may say why.")};
}

Findings find_loose_ends(const Evidence& evidence) {
  if (!evidence.program) return {};
  const ProgramTrace& trace = trace_in(evidence);
  Findings findings;
  if (!trace.lost_output.empty()) findings.push_back(tell_lost_output(trace));
  // A program that gives up has no duty to tidy.
  if (!evidence.program->ending.empty() || trace.fault) return findings;
  for (const MemorySite& site : trace.memory) {
    if (site.own && site.unfreed > 0) findings.push_back(tell_leak(site));
  }
  return findings;
}

}  // namespace culab
