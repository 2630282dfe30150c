// Confirms or drops a worker's suspicion that a variant only remembers its answer.

#include "passes/passes.hpp"

namespace culab {

std::vector<Evidence> confirm_suspicions(Bench& bench) {
  std::vector<Evidence> confirmed;
  for (const Evidence& row : bench.rows) {
    if (!row.suspicion || find_failure(row) != nullptr) continue;
    const Job job = bench.job_for(row, Mode::decoy, "checking for a cached answer");
    const Evidence decoy = run_to_end(bench.executor, job).rows.at(0);
    if (const Incident* skip = find_incident(decoy, Symptom::cannot_run)) {
      confirmed.push_back(only_gap(row, {"decoy", "Whether it caches its answer", skip->text}));
    } else if (find_incident(decoy, Symptom::ignores_inputs) == nullptr) {
      confirmed.push_back({row.variant, {*row.suspicion}});
    }
  }
  return confirmed;
}

}  // namespace culab
