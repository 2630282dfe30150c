#include "judge/rules.hpp"

#include <algorithm>

#include "judge/findings.hpp"

namespace culab {
namespace {

constexpr std::ptrdiff_t most_of_a_kind = 5;

Status status_of(const Result& result, const Observed& observed) {
  if (observed.timed_out) return Status::timeout;
  if (observed.killed || (observed.trace && observed.trace->fault)) return Status::crashed;
  const auto is_refusal = [](const Finding& finding) {
    return finding.severity == Severity::error && (finding.kind == FindingKind::launch_refused ||
                                                   finding.kind == FindingKind::call_failed);
  };
  if (std::ranges::any_of(result.findings, is_refusal)) return Status::error;
  if (has_finding(result, Severity::error)) return Status::wrong;
  return observed.ending.empty() ? Status::ok : Status::error;
}

}  // namespace

void judge_program(Result& result, const Card* card) {
  const Observed& observed = *result.program;
  const ProgramTrace none;
  const ProgramTrace& trace = observed.trace ? *observed.trace : none;
  Findings all;
  for (const Findings& part :
       {find_failed_calls(observed, trace), find_bad_accesses(observed, result.diagnoses),
        find_bad_ending(observed), find_loose_ends(observed, trace), find_false_times(trace),
        result.findings, find_slow_sites(trace, card)}) {
    for (const Finding& finding : part) {
      const auto is_like = [&](const Finding& other) {
        return other.kind == finding.kind && other.severity == finding.severity;
      };
      const auto repeats = [&](const Finding& other) {
        return is_like(other) && other.file == finding.file && other.line == finding.line &&
               (finding.line > 0 || other.message == finding.message);
      };
      if (std::ranges::none_of(all, repeats) &&
          std::ranges::count_if(all, is_like) < most_of_a_kind)
        all.push_back(finding);
    }
  }
  result.findings = worst_first(all);

  const Status status = status_of(result, observed);
  if (status == Status::ok) return;
  mark_failed(result, status,
              has_finding(result, Severity::error) ? result.findings[0].message
                                                   : "It " + observed.ending + ".");
  result.metrics.clear();
}

}  // namespace culab
