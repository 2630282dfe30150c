// Faults of the GPU, and what the sanitizer saw.

#include <fmt/format.h>

#include <algorithm>

#include "judge/findings.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

/// The complaint's own line or, for a kernel of a library, the line that launched it.
SourceLine place_of(const Complaint& complaint, const Observed& observed) {
  if (!complaint.foreign && !complaint.location.empty()) return line_of(complaint);
  if (!observed.trace) return {};
  const auto& sites = observed.trace->kernels;
  const auto site = std::ranges::find_if(sites, [&](const KernelSite& one) {
    return one.kernel.name == shorten_kernel_name(complaint.kernel);
  });
  return site != sites.end() ? site->place : SourceLine{};
}

Finding tell(const Complaint& complaint, Severity severity, const Observed& observed) {
  const FindingKind kind = complaint.kind.value_or(FindingKind::gpu_fault);
  std::string message = complaint.what;
  if (!complaint.kernel.empty()) message += ", in kernel " + shorten_kernel_name(complaint.kernel);
  message += complaint.thread.empty() ? "." : fmt::format(". The first was {}.", complaint.thread);
  Finding finding =
      finding_at(place_of(complaint, observed), kind, severity, message, remedy_for(kind));
  finding.origin = Origin::sanitizer;
  return finding;
}

std::string tell_consequence(const GpuFault& fault) {
  return fmt::format(" The GPU faulted with {}{}.", name_of_error(fault.explanation),
                     fault.noticed ? "" : ", and the program never noticed");
}

/// All that follows a fault is its echo, so it gets one finding, from the best witness.
Finding tell_fault(const Observed& observed, const ProgramTrace& trace, const Complaint* first) {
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
    Finding finding = tell(*first, Severity::error, observed);
    finding.message += tell_consequence(fault);
    return finding;
  }
  Strings suspects;
  for (const Launch& launch : trace.unfinished) {
    if (!has(suspects, launch.kernel)) suspects.push_back(launch.kernel);
  }
  return finding_at(
      trace.unfinished.size() == 1 ? trace.unfinished[0].place : fault.place,
      FindingKind::gpu_fault, Severity::error,
      fmt::format("{} went wrong.{}", suspects.empty() ? "A kernel" : join(suspects, " or "),
                  tell_consequence(fault)),
      advice_in(fault.explanation));
}

/// Copying what was never written is common, and harmless unless it is then used.
std::optional<Finding> tell_unwritten(const Complaint& complaint, const Observed& observed) {
  const bool in_own_kernel =
      !complaint.by_host && !complaint.foreign && !complaint.location.empty();
  if (!observed.poison_matters && !in_own_kernel && !complaint.by_host) return std::nullopt;
  Finding finding = tell(complaint, in_own_kernel ? Severity::warning : Severity::note, observed);
  finding.message += fmt::format(" With other values in that memory, the output {}.",
                                 observed.poison_matters ? "changes" : "was not seen to change");
  if (observed.poison_matters) finding.severity = Severity::error;
  finding.remedy =
      complaint.by_host
          ? "See that the kernels write all of it: round the grid's size up, as in "
            "(n + 255) / 256."
          : "cudaMalloc does not clear memory. Set it first, with cudaMemset or a copy.";
  return finding;
}

std::optional<Finding> tell_if_sure(const Complaint& complaint, const Observed& observed) {
  switch (complaint.kind.value_or(FindingKind::gpu_fault)) {
    case FindingKind::uninitialised: return tell_unwritten(complaint, observed);
    case FindingKind::leak:
      if (complaint.by_host) return std::nullopt;  // The trace knows more of those.
      return tell(complaint, Severity::warning, observed);
    case FindingKind::race:
      if (complaint.foreign || complaint.location.empty()) return std::nullopt;
      return tell(complaint, complaint.doubtful ? Severity::warning : Severity::error, observed);
    default:
      if (complaint.doubtful || complaint.thread.empty()) return std::nullopt;
      return tell(complaint, Severity::error, observed);
  }
}

}  // namespace

Findings find_bad_accesses(const Observed& observed, const std::vector<Diagnosis>& diagnoses) {
  Findings findings;
  const Complaint* first_error = nullptr;
  for (const Diagnosis& diagnosis : diagnoses) {
    for (const Complaint& complaint : diagnosis.complaints) {
      // The tool stops a kernel at its first bad access, and then nothing is freed.
      if (complaint.kind == FindingKind::leak && first_error != nullptr) continue;
      const auto finding = tell_if_sure(complaint, observed);
      if (!finding) continue;
      findings.push_back(*finding);
      if (first_error == nullptr && finding->severity == Severity::error) first_error = &complaint;
    }
  }
  if (observed.trace && observed.trace->fault)
    return {tell_fault(observed, *observed.trace, first_error)};
  return findings;
}

}  // namespace culab
