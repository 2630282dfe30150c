#include "subject/program/passes/reruns.hpp"

#include <fmt/format.h>

#include "subject/program/outputs/comparer.hpp"
#include "subject/program/passes/passes.hpp"
#include "trace/ring.hpp"

namespace culab {

Job job_for_rerun(const Bench& bench, const Rerun& rerun) {
  constexpr double least_patience = 0.2;
  const ProgramTrace& trace = *checked_trace(bench);
  double longest = 0;
  for (const KernelSite& site : trace.kernels) longest = std::max(longest, site.kernel.seconds);
  Job job = bench.job_for(bench.rows[0], Mode::bare, rerun.title);
  job.environment =
      concat(rerun.environment,
             {fmt::format("{}=1", freeze_variable),
              fmt::format("{}={:.0f}", patience_variable, 1e9 * (least_patience + 4 * longest))});
  return job;
}

Attempt run_again(Bench& bench, const Rerun& rerun, bool confirming) {
  const Attempt& traced = *bench.traced;
  const char* no_time =
      "no time was left for the extra runs that this check needs. --thorough lifts the time limit.";
  Job job = job_for_rerun(bench, rerun);
  job.limit = std::min(confirming ? seconds_left_to_confirm(bench) : seconds_left(bench),
                       2 + 4 * traced.seconds);
  if (traced.lost || job.limit < traced.seconds) throw NotCompared(no_time);
  Attempt attempt = bench.run(job);
  if (!attempt.refusal.empty()) throw NotCompared(attempt.refusal);
  if (const Incident* problem = find_incident(attempt.rows.at(0), Symptom::gave_up))
    throw NotCompared(problem->text);
  if (attempt.lost)
    throw NotCompared(fmt::format("a check run ({}) did not finish within {}.", rerun.title,
                                  format_quantity(job.limit, Unit::seconds)));
  return attempt;
}

const Outputs& outputs_of(Bench& bench, const Rerun& rerun, std::size_t index, bool confirming) {
  while (bench.outputs[rerun.title].size() <= index) run_again(bench, rerun, confirming);
  return *bench.outputs[rerun.title][index];
}

std::optional<std::string> try_change(Bench& bench, const Rerun& usual, const Rerun& changed,
                                      bool has_other_evidence) {
  const Outputs& first = outputs_of(bench, changed, 0, has_other_evidence);
  // The traced run's clocks were not frozen, but many programs print no times.
  if (usual.title == plain_rerun.title &&
      !OutputComparer(*bench.traced->outputs).find_difference(first))
    return std::nullopt;

  OutputComparer comparer(outputs_of(bench, usual, 0, has_other_evidence));
  if (!comparer.find_difference(first)) return std::nullopt;
  comparer.learn_from(outputs_of(bench, usual, 1, true));
  if (!comparer.find_difference(first)) return std::nullopt;
  // An output that varies by itself between a few values may have come out the same twice.
  const Outputs& second = has_other_evidence ? first : outputs_of(bench, changed, 1, true);
  if (!comparer.find_difference(second)) return std::nullopt;
  comparer.learn_from(outputs_of(bench, usual, 2, true));
  return comparer.find_difference(second) ? comparer.find_difference(first) : std::nullopt;
}

}  // namespace culab
