#include "passes/thorough.hpp"

#include <fmt/format.h>

namespace culab {

void verify_alone(Supervisor& supervisor, const Step& step, const Job& job, Result& result) {
  if (result.status != Status::ok) return;
  supervisor.stop_worker();
  const Result alone =
      supervisor.run(step, job_for_one(job, result.variant, Mode::verify)).results.at(0);
  if (alone.status == Status::ok) return;

  if (alone.status == Status::skipped) {
    result.findings.push_back(
        {FindingKind::unchecked, Severity::warning,
         "It was skipped when run alone, so the thorough check is incomplete.", alone.message});
    return;
  }
  constexpr std::string_view lead = "Right beside the others, but not alone in a fresh process: ";
  mark_failed(result, alone.status, fmt::format("{}{}", lead, alone.message));
  result.memory_fault = alone.memory_fault;
  result.postponed = alone.postponed;
  result.findings = alone.findings;
  for (Finding& finding : result.findings) {
    finding.message.insert(0, lead);
    if (finding.kind != FindingKind::wrong_output) continue;
    finding.kind = FindingKind::not_repeatable;
    finding.remedy =
        "Make it compute all that it uses. It may lean on what another variant or case left in "
        "memory, or on what an output holds at the start.";
  }
}

void fail_for_sanitizer_faults(Result& result) {
  for (const Diagnosis& diagnosis : result.diagnoses) {
    for (const Complaint& complaint : diagnosis.complaints) {
      if (result.status != Status::ok || !is_fault(complaint)) continue;
      mark_failed(result, Status::wrong,
                  fmt::format("{}{}. Its output was right, but only by luck.", complaint.what,
                              complaint.location.empty() ? "" : ", at " + complaint.location));
    }
  }
}

}  // namespace culab
