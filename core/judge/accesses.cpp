// Faults of the GPU, and what the sanitizer saw.

#include <fmt/format.h>

#include <algorithm>

#include "judge/rules.hpp"

namespace culab {
namespace {

/// The complaint's own line or, for a kernel of a library, the line that launched it.
SourceLine place_of(const Complaint& complaint, const Evidence& evidence) {
  if (!complaint.foreign && !complaint.location.empty()) return line_of(complaint);
  for (const KernelSite& site : trace_in(evidence).kernels) {
    if (site.kernel.name == shorten_kernel_name(complaint.kernel)) return site.place;
  }
  return line_of(complaint);
}

Finding tell(const Complaint& complaint, Severity severity, const Evidence& evidence) {
  const bool matters = find_incident(evidence, Symptom::poison_matters) != nullptr;
  Finding finding = finding_at(place_of(complaint, evidence), complaint.kind, severity,
                               describe_complaint(complaint),
                               remedy_for_complaint(complaint, trace_in(evidence), matters));
  finding.origin = Origin::sanitizer;
  return finding;
}

/// As opposed to a failed assert, say, or a misused barrier.
bool is_of_access(const Complaint& complaint) {
  using enum FindingKind;
  const FindingKind kind = complaint.kind;
  return kind == out_of_bounds || kind == uninitialised || kind == use_after_free ||
         kind == missing_wait || kind == race || complaint.what.starts_with("A misaligned");
}

std::string tell_consequence(const GpuFault& fault) {
  return fmt::format(" The GPU faulted with {}{}.", name_of_error(fault.explanation),
                     fault.noticed ? "" : ", and the program never noticed");
}

/// All that follows a fault is its echo, so it gets one finding, from the best witness.
Finding tell_fault(const Evidence& evidence, const ProgramTrace& trace, const Complaint* first) {
  const GpuFault& fault = *trace.fault;
  if (fault.assertion.line > 0) {
    return finding_at(fault.assertion, FindingKind::gpu_fault, Severity::error,
                      "An assert failed in a kernel." + tell_consequence(fault),
                      "Find out why its condition is false. The output names the thread.");
  }
  for (const Launch& launch : trace.unfinished) {
    const bool excused =
        first != nullptr && !(first->far && shorten_kernel_name(first->kernel) == launch.kernel);
    if (launch.host_argument == 0 || excused) continue;
    return finding_at(
        launch.place, FindingKind::host_pointer, Severity::error,
        fmt::format("Argument {} of {} is, or holds, a pointer to host memory, which the GPU "
                    "cannot reach.{}",
                    launch.host_argument, launch.kernel, tell_consequence(fault)),
        "Pass memory from cudaMalloc, filled with cudaMemcpy, or from cudaMallocManaged.");
  }
  if (first != nullptr) {
    Finding finding = tell(*first, Severity::error, evidence);
    finding.message += tell_consequence(fault);
    return finding;
  }
  Strings suspects;
  for (const Launch& launch : trace.unfinished) {
    add_once(suspects, launch.kernel);
  }
  return finding_at(
      trace.unfinished.size() == 1 ? trace.unfinished[0].place : fault.place,
      FindingKind::gpu_fault, Severity::error,
      fmt::format("{} went wrong.{}", suspects.empty() ? "A kernel" : join(suspects, " or "),
                  tell_consequence(fault)),
      advice_in(fault.explanation));
}

/// Copying what was never written is common, and harmless unless it is then used.
std::optional<Finding> tell_unwritten(const Complaint& complaint, const Evidence& evidence) {
  const Incident* change = find_incident(evidence, Symptom::poison_matters);
  const bool in_own_kernel =
      !complaint.by_host && !complaint.foreign && !complaint.location.empty();
  if (change == nullptr && !in_own_kernel && !complaint.by_host) return std::nullopt;
  // What is read too early may not have been written yet.
  if (std::ranges::any_of(evidence.hazards, [&](const Hazard& hazard) {
        return is_race(hazard) ? hazard.first.place == line_of(complaint) ||
                                     hazard.second.place == line_of(complaint)
                               : hazard.kind >= HazardKind::unordered_streams;
      }))
    return std::nullopt;
  Finding finding = tell(complaint, in_own_kernel ? Severity::warning : Severity::note, evidence);
  if (change == nullptr) {
    finding.message +=
        " When culab filled that memory with other values, the output did not change.";
  } else {
    finding.severity = Severity::error;
    finding.message +=
        change->text.empty()
            ? " When culab fills that memory with other values, the output changes."
            : fmt::format(" When culab fills that memory with other values, {}.", change->text);
  }
  return finding;
}

/// The tool watches all of a program, and mostly unasked. So what it says of a library, or of what
/// the trace knows better, is left out. Of a variant it watches only the work that was asked about.
std::optional<Finding> tell_if_worth_it(const Complaint& complaint, const Evidence& evidence) {
  if (evidence.program) {
    const FindingKind kind = complaint.kind;
    const bool in_library = complaint.foreign || complaint.location.empty();
    if (kind == FindingKind::uninitialised) return tell_unwritten(complaint, evidence);
    if (kind == FindingKind::use_after_free && !evidence.hazards.empty()) return std::nullopt;
    if ((kind == FindingKind::leak && complaint.by_host) ||
        (kind == FindingKind::race && in_library) ||
        (kind == FindingKind::gpu_fault && !is_proof(complaint)))
      return std::nullopt;
  }
  return tell(complaint, is_proof(complaint) ? Severity::error : Severity::warning, evidence);
}

}  // namespace

std::string describe_complaint(const Complaint& complaint) {
  std::string message = complaint.what;
  if (!complaint.kernel.empty()) message += ", in kernel " + shorten_kernel_name(complaint.kernel);
  const std::string offset = format_whole(static_cast<std::int64_t>(complaint.offset.value_or(0)));
  if (complaint.by_host && complaint.offset)
    return fmt::format("{}. The unwritten part starts at byte {}.", message, offset);
  if (complaint.thread.empty()) return message + ".";
  return fmt::format(
      "{}. {} {}{}.", message,
      is_of_access(complaint) ? "The first bad access came from" : "It first happened in",
      complaint.thread,
      complaint.offset && !complaint.far ? fmt::format(", at byte {} of the buffer", offset) : "");
}

Findings find_bad_accesses(const Evidence& evidence) {
  Findings findings;
  const Complaint* first_error = nullptr;
  for (const Diagnosis& diagnosis : evidence.diagnoses) {
    for (const Complaint& complaint : diagnosis.complaints) {
      // The tool stops a kernel at its first bad access, and then nothing is freed.
      if (complaint.kind == FindingKind::leak && first_error != nullptr) continue;
      const auto finding = tell_if_worth_it(complaint, evidence);
      if (!finding) continue;
      findings.push_back(*finding);
      if (first_error == nullptr && finding->severity == Severity::error) first_error = &complaint;
    }
  }
  const ProgramTrace& trace = trace_in(evidence);
  if (trace.fault) return {tell_fault(evidence, trace, first_error)};
  return findings;
}

}  // namespace culab
