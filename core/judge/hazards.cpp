// Races in global memory, missing waits, and outputs that vary.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

/// " at line 7", with the file if that is not the finding's.
std::string at_line(const Operation& operation, const SourceLine& finding) {
  const SourceLine& place = operation.place;
  if (place.line == 0) return "";
  return " at " +
         (place.file == finding.file ? fmt::format("line {}", place.line) : format_place(place));
}

SourceLine launch_of(const std::string& kernel, const Evidence& evidence) {
  for (const KernelSite& site : trace_in(evidence).kernels) {
    if (site.kernel.name == kernel) return site.place;
  }
  return {};
}

bool only_writes(const Hazard& hazard) {
  return hazard.first.what != "read" && hazard.second.what != "read";
}

std::string remedy_for_unordered(const Hazard& hazard, const Evidence& evidence) {
  if (!hazard.ignored_index.empty())
    return fmt::format(
        "The kernel never reads {0}, so threads that differ only in that do the same "
        "work. Use {0} in the index, or launch it without that dimension.",
        hazard.ignored_index);
  bool writes_clash = false, reads_clash = false;
  for (const Hazard& other : evidence.hazards) {
    if (other.kernel != hazard.kernel || !is_race(other)) continue;
    (only_writes(other) ? writes_clash : reads_clash) = true;
  }
  if (hazard.first.what == "atomic" || hazard.second.what == "atomic")
    return "An atomic operation does not order other accesses to the same address. If the other "
           "access needs every update to be "
           "done, "
           "or must come before them all, move it to a kernel of its own.";
  if (writes_clash && reads_clash)
    return "Several threads update the same element. Use an atomic operation such as atomicAdd or "
           "atomicMax, or give each element to one thread.";
  return writes_clash
             ? "Several threads store different values in the same element. Check its index, or "
               "choose the one that is to win with an atomic operation."
             : "One thread reads what another changes in the same launch. Write to a second "
               "buffer, or split the kernel in two.";
}

std::string remedy_for_race(const Hazard& hazard, const Evidence& evidence) {
  switch (hazard.kind) {
    case HazardKind::barrier_between_blocks:
      if (!hazard.ignored_index.empty() || only_writes(hazard)) break;
      return "__syncthreads() waits only for the threads of one block. Split the kernel in two, or "
             "launch it cooperatively and use grid.sync().";
    case HazardKind::no_fence_before_signal:
      return "Put __threadfence() between the write and the flag or counter that announces it.";
    case HazardKind::no_fence_after_signal:
      return "Put __threadfence() between the flag or counter and this read, or it may see an old "
             "value.";
    default: break;
  }
  return remedy_for_unordered(hazard, evidence);
}

Finding tell_race(const Hazard& hazard, const Evidence& evidence) {
  const bool blames_second =
      hazard.kind == HazardKind::no_fence_after_signal ||
      (hazard.kind != HazardKind::no_fence_before_signal && hazard.second.what == "write");
  SourceLine place = blames_second ? hazard.second.place : hazard.first.place;
  if (place.line == 0) place = launch_of(hazard.kernel, evidence);
  const auto tell = [&](const Operation& access) {
    return fmt::format("{} {}{}", access.by,
                       access.what == "atomic" ? "updates it atomically" : access.what + "s it",
                       at_line(access, place));
  };
  const Incident* varies = find_incident(evidence, Symptom::output_varies);
  std::string effect = evidence.program ? " The output was not seen to change." : "";
  if (varies != nullptr)
    effect = fmt::format(" The output differs between runs: {}.", varies->text);
  return finding_at(place, FindingKind::race,
                    varies != nullptr ? Severity::error : Severity::warning,
                    fmt::format("A race in global memory, in kernel {}. Nothing orders two "
                                "accesses to one address: {}, and {}.{}",
                                hazard.kernel, tell(hazard.first), tell(hazard.second), effect),
                    remedy_for_race(hazard, evidence));
}

Finding tell_left_loop(const Hazard& hazard) {
  const SourceLine& place = hazard.first.place;
  return finding_at(
      place, FindingKind::skipped_barrier, Severity::warning,
      fmt::format(
          "Some threads of kernel {} leave this loop while others still come to its barrier{}. "
          "The first time, {} had left the loop while {} went on.",
          hazard.kernel, at_line(hazard.second, place), hazard.first.by, hazard.second.by),
      "Give every thread of the block the same number of iterations, and test the index inside the "
      "loop.");
}

Finding tell_unwritten_shared(const Hazard& hazard, const Evidence& evidence) {
  return finding_at(
      launch_of(hazard.kernel, evidence), FindingKind::uninitialised, Severity::error,
      fmt::format("Kernel {} reads shared memory that it has not written. When the previous kernel "
                  "leaves other values there, {}.",
                  hazard.kernel, hazard.difference),
      "Write every element that is read, also for threads past the end of the data, and "
      "put __syncthreads() between the writes and the reads.");
}

Finding tell_missing_wait(const Hazard& hazard) {
  const Operation &first = hazard.first, &second = hazard.second;
  const SourceLine& place = second.place.line > 0 ? second.place : first.place;
  const std::string earlier = first.what + at_line(first, place);
  std::string message, remedy;
  if (hazard.kind == HazardKind::early_host) {
    message =
        second.what.empty()
            ? fmt::format("The host uses pinned or managed memory without waiting for {}.", earlier)
            : fmt::format(
                  "The host {}s pinned or managed memory{} without waiting for {}, which uses it.",
                  second.what, at_line(second, place), earlier);
    remedy = fmt::format(
        "Wait for {} first, with cudaStreamSynchronize, or with cudaEventSynchronize on an event "
        "that is recorded after it.",
        earlier);
  } else {
    message =
        fmt::format("Nothing makes {}{}{} wait for {} on {}.", second.what, at_line(second, place),
                    second.by.empty() ? "" : " on " + second.by, earlier, first.by);
    remedy = fmt::format(
        "Record an event after {}, and have the other stream wait for it with cudaStreamWaitEvent "
        "before {}; or use one stream for both.",
        earlier, second.what + at_line(second, place));
    if (!second.by.empty() || first.by == "the default stream")
      remedy += " The default stream and a non-blocking one do not wait for each other.";
  }
  return finding_at(
      place, FindingKind::missing_wait, Severity::error,
      fmt::format("{} When culab delays {}, {}.", message, first.what, hazard.difference), remedy);
}

Finding tell_freed_argument(const Hazard& hazard) {
  const SourceLine& place = hazard.first.place;
  const bool is_used = !hazard.difference.empty() || !hazard.second.what.starts_with("the kernel");
  return finding_at(
      place, FindingKind::use_after_free, is_used ? Severity::error : Severity::warning,
      fmt::format("Memory that is freed{} is then given to {}{}.{}", at_line(hazard.first, place),
                  hazard.second.what, at_line(hazard.second, place),
                  hazard.difference.empty()
                      ? ""
                      : fmt::format(" When culab fills the freed memory with other values, {}.",
                                    hazard.difference)),
      "Keep the allocation, or the object that owns it, until its last use.");
}

Finding tell_hazard(const Hazard& hazard, const Evidence& evidence) {
  if (is_race(hazard)) return tell_race(hazard, evidence);
  switch (hazard.kind) {
    case HazardKind::left_barrier_loop: return tell_left_loop(hazard);
    case HazardKind::unwritten_shared: return tell_unwritten_shared(hazard, evidence);
    case HazardKind::freed_argument: return tell_freed_argument(hazard);
    default: return tell_missing_wait(hazard);
  }
}

}  // namespace

Findings find_hazards(const Evidence& evidence) {
  Findings findings;
  std::set<std::pair<std::string, std::set<SourceLine>>> told;
  for (const Hazard& hazard : evidence.hazards) {
    if (hazard.kind == HazardKind::unknown ||
        !told.insert({hazard.kernel, {hazard.first.place, hazard.second.place}}).second)
      continue;
    findings.emplace_back(tell_hazard(hazard, evidence)).origin = Origin::schedules;
  }
  const Incident* varies = find_incident(evidence, Symptom::output_varies);
  const bool has_cause =
      !evidence.hazards.empty() || find_incident(evidence, Symptom::poison_matters) != nullptr;
  if (varies != nullptr && !has_cause)
    findings.push_back(
        {FindingKind::unsteady_output, Severity::warning,
         fmt::format("Its output differs between runs by more than rounding: {}.", varies->text),
         "culab found no cause. If that is intended, as with a random seed or the order of "
         "atomic operations, list the warning under 'accept' in a config.",
         Origin::schedules});
  return findings;
}

}  // namespace culab
