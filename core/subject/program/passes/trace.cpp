#include <algorithm>

#include "subject/program/passes/passes.hpp"

namespace culab {
namespace {

constexpr double traced_check_limit = 6;  // A longer program is traced in its real run.

// With all else that culab does, these add at most 6 s to a small program and 20 s to any.
constexpr double least_budget = 5.2, most_budget = 16, budget_for_each_second = 6;

}  // namespace

bool is_asked_for_more(const Experiment& experiment) {
  return experiment.thorough || experiment.explain || !experiment.sanitize.empty();
}

std::vector<Evidence> trace_program(Bench& bench) {
  const bool asked_for_more = is_asked_for_more(bench.experiment);
  if (bench.experiment.quick && !asked_for_more) return {};
  if (bench.spent > traced_check_limit) {
    bench.traced.emplace();
    return {only_gap(
        bench.rows[0],
        {"schedules", "Races, missing waits and uninitialised reads",
         "memcheck used up the time allowed for checks. --thorough looks for them.", true})};
  }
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

const ProgramTrace* trace_to_build_on(const Bench& bench) {
  const ProgramTrace* trace = checked_trace(bench);
  if (trace == nullptr || trace->fault || bench.experiment.quick) return nullptr;
  const bool hangs = bench.traced->lost && bench.traced->seconds >= bench.job.limit;
  const auto strays = [](const Diagnosis& diagnosis) {
    return std::ranges::count(diagnosis.complaints, FindingKind::out_of_bounds, &Complaint::kind) >
           0;
  };
  return hangs || std::ranges::any_of(bench.rows[0].diagnoses, strays) ? nullptr : trace;
}

double seconds_left(const Bench& bench) {
  if (bench.experiment.thorough) return INFINITY;
  return std::clamp(budget_for_each_second * bench.traced->seconds, least_budget, most_budget) -
         bench.spent;
}

double seconds_left_to_confirm(const Bench& bench) {
  return bench.experiment.thorough ? INFINITY : most_budget - bench.spent;
}

}  // namespace culab
