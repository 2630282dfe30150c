#include "judge/strictness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace culab {
namespace {

/// Completes a sentence that starts with the row's name.
std::string find_doubt(const Experiment& experiment, const Result& result) {
  if (result.status == Status::skipped) return "was skipped.";
  if (result.status != Status::ok) return "";
  if (const Diagnosis* pass = find_incomplete(result.diagnoses))
    return fmt::format("was not checked by {} to its end.", name_of(pass->pass));
  if (result.program && result.program->incomplete)
    return "missed some checks, which the report lists under 'Not looked for'.";
  if (!result.unexplained.empty()) return "was not explained.";
  for (const Finding& finding : result.findings) {
    const auto expects_it = [&](const Expectation& expectation) {
      return expectation.finding == finding.kind && covers(expectation, result);
    };
    if (finding.severity == Severity::warning &&
        std::ranges::none_of(experiment.expect, expects_it))
      return fmt::format(
          "has the warning {0}. Mend it, or give a reason in the config: "
          "accept: [{{finding: {0}, why: ...}}]",
          name_of(finding.kind));
  }
  return "";
}

}  // namespace

std::string why_not_strictly_passed(const Run& run) {
  for (const Result& result : run.results) {
    const std::string doubt = find_doubt(*find_named(run.experiments, result.experiment), result);
    if (!doubt.empty()) return fmt::format("{} in {} {}", result.variant, result.experiment, doubt);
  }
  for (const Judgement& judgement : run.expectations) {
    if (judgement.verdict == Fulfilment::not_checked)
      return fmt::format("it was not checked that {} ({}).", judgement.claim, judgement.evidence);
  }
  return "";
}

}  // namespace culab
