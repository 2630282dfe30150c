#include "judge/grade.hpp"

#include <fmt/format.h>

#include "analyse/view.hpp"

namespace culab {
namespace {

bool is_expected(const Experiment& experiment, const Result& row, FindingKind kind) {
  return std::ranges::any_of(experiment.expect, [&](const Expectation& expectation) {
    return expectation.finding == kind && covers(expectation, row);
  });
}

Graded grade_of_judgement(const Judgement& judgement) {
  if (judgement.verdict != Fulfilment::not_checked)
    return {judgement.verdict == Fulfilment::failed ? Grade::failed : Grade::tick};
  return {Grade::not_checked,
          fmt::format("it was not checked that {} ({}).", judgement.claim, judgement.evidence)};
}

}  // namespace

const Finding* find_unexpected_warning(const Experiment& experiment, const Result& row) {
  const auto found = std::ranges::find_if(row.findings, [&](const Finding& finding) {
    return finding.severity == Severity::warning && !is_expected(experiment, row, finding.kind);
  });
  return found != row.findings.end() ? &*found : nullptr;
}

Graded grade_of(const Experiment& experiment, const Result& row) {
  const auto because = [&](Grade grade, const std::string& reason) {
    return Graded{grade, fmt::format("{} in {} {}", row.variant, row.experiment, reason)};
  };
  if (is_failure(row.status)) return {row.expected ? Grade::as_expected : Grade::failed};
  if (row.postponed) return because(Grade::not_checked, "has not finished.");
  if (row.status == Status::skipped) return because(Grade::not_checked, "was skipped.");
  if (const Finding* warning = find_unexpected_warning(experiment, row)) {
    return because(Grade::warning,
                   fmt::format("has the warning {0}. Fix it, or give a reason in the config: "
                               "accept: [{{finding: {0}, why: ...}}]",
                               name_of(warning->kind)));
  }
  const Gap* gap = find_required_gap(row);
  if (gap != nullptr && !is_expected(experiment, row, FindingKind::unchecked))
    return because(Grade::not_checked, "missed a check. " + describe_gap(*gap));
  return {gap != nullptr || has_finding(row, Severity::warning) ? Grade::as_expected : Grade::tick};
}

Graded grade_of(const Run& run, const Experiment& experiment) {
  Graded worst;
  const auto take = [&](Graded one) {
    if (one.grade > worst.grade) worst = std::move(one);
  };
  const Rows rows = view_of(run, experiment).rows;
  for (const Result& row : rows) take(grade_of(experiment, row));
  for (const Judgement& judgement : run.expectations) {
    if (judgement.experiment == experiment.name) take(grade_of_judgement(judgement));
  }
  if (is_for_profiler(run))
    take({Grade::not_checked, "this run used --profile, which checks nothing."});
  if (run.partial && rows.size() < experiment.cases * experiment.variants.size())
    take({Grade::not_checked, fmt::format("some cases of {} have not run.", experiment.name)});
  // A shard may have none of its cases, which is no reason to doubt the shard.
  if (rows.empty()) take({Grade::not_checked});
  return worst;
}

}  // namespace culab
