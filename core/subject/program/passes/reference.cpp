#include "passes/races.hpp"
#include "subject/program/outputs/comparer.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/reruns.hpp"

namespace culab {

std::vector<Evidence> judge_against_reference(Bench& bench) {
  return bench.run(bench.job_for(bench.rows[0], Mode::verify, "reference")).rows;
}

std::vector<Evidence> compare_with_baseline(Bench& bench) {
  constexpr double runs = 3;
  if (bench.experiment.quick) return {};
  Job job = bench.job_for(bench.rows[0], Mode::verify, "baseline");
  if (job.measure.repeats == 1)
    job.limit = std::min(job.limit, std::max(1.0, seconds_left(bench) / runs));
  return bench.run(job).rows;
}

std::vector<Evidence> note_outputs(Bench& bench, const std::optional<Strings>& chosen) {
  const Evidence& row = bench.rows[0];
  const bool has_repeats = bench.job.measure.repeats > 1;  // The referee then has better runs.
  if (has_repeats || find_incident(row, Symptom::output_varies) != nullptr) return {};
  for (const std::string& title : Strings{plain_rerun.title, races_check, audit_title}) {
    if (!bench.outputs[title].empty())
      return {
          {.variant = row.variant, .output_digests = digests_of(*bench.outputs[title][0], chosen)}};
  }
  return {};
}

}  // namespace culab
