#include <algorithm>

#include "subject/program/passes/passes.hpp"

namespace culab {
namespace {

constexpr double traced_check_limit = 6;  // A longer program is traced in its real run.

// With all else that culab does, these add at most 6 s to a small program and 20 s to any.
constexpr double least_budget = 4.5, most_budget = 12, budget_for_each_second = 3;

}  // namespace

std::vector<Evidence> trace_program(Bench& bench) {
  const Experiment& experiment = bench.experiment;
  const bool asked_for_more =
      experiment.thorough || experiment.explain || !experiment.sanitize.empty();
  if (experiment.quick && !asked_for_more) return {};
  Job job = bench.job_for(bench.rows[0], Mode::trace, "trace");
  if (!asked_for_more) job.limit = std::min(job.limit, traced_check_limit);
  bench.traced = bench.run(job);
  return {};
}

const ProgramTrace* checked_trace(const Bench& bench) {
  if (!bench.traced || bench.traced->rows.empty()) return nullptr;
  const std::optional<ProgramTrace>& trace = bench.traced->rows[0].program->trace;
  return trace ? &*trace : nullptr;
}

double seconds_left(const Bench& bench, double program_seconds) {
  if (bench.experiment.thorough) return INFINITY;
  return std::clamp(budget_for_each_second * program_seconds, least_budget, most_budget) -
         bench.spent;
}

}  // namespace culab
