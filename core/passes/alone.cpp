// For a thorough check, verifies each variant in a process where nothing else has run.

#include "passes/passes.hpp"

namespace culab {

std::vector<Evidence> verify_alone(Bench& bench) {
  if (!bench.experiment.thorough) return {};
  std::vector<Evidence> seen;
  for (const Evidence& row : bench.rows) {
    if (find_failure(row) != nullptr) continue;
    const Evidence alone =
        run_to_end(bench.executor,
                   bench.job_for(row, Mode::verify, "checking it in a fresh process"))
            .rows.at(0);
    const Incident* failure = find_failure(alone);
    if (failure == nullptr) continue;
    Evidence& more =
        seen.emplace_back(Evidence{.variant = row.variant, .postponed = alone.postponed});
    if (failure->symptom == Symptom::cannot_run) {
      more.not_checked = {
          {"alone", "Whether it is right when it runs alone in a fresh process", failure->text}};
    } else {
      more.incidents = {
          {failure->symptom, failure->text, failure->advice, Occasion::alone, failure->place}};
    }
  }
  return seen;
}

}  // namespace culab
