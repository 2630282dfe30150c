#include "passes/races.hpp"

#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/reruns.hpp"

namespace culab {

std::vector<Evidence> find_program_races(Bench& bench) {
  constexpr double share_of_budget = 0.6, least_limit = 10, slowdown = 20;
  constexpr std::size_t first_launches = 4;
  if (trace_to_build_on(bench) == nullptr) return {};
  std::vector<OwnKernel>& kernels = bench.traced->rows[0].program->trace->habits.kernels;
  Strings symbols;
  for (const OwnKernel& kernel : kernels) symbols.push_back(kernel.symbol);
  if (symbols.empty()) return {};

  const Evidence& row = bench.rows[0];
  Job job = job_for_rerun(bench, {});
  job.limit =
      std::min(share_of_budget * seconds_left(bench),
               std::max(least_limit + slowdown * bench.traced->seconds, bench.experiment.timeout));
  if (job.limit < std::min(bench.traced->seconds, 1.0))
    return {only_gap(row, races_gap("no time was left. --thorough looks for them."))};
  const Raced raced = watch_for_races(bench, job, symbols, first_launches);

  Evidence seen{.variant = row.variant, .not_checked = raced.skipped, .hazards = raced.hazards};
  Strings unwatched;
  for (OwnKernel& kernel : kernels) {
    kernel.hands_over = has(raced.fenced, kernel.symbol);
    if (!has(raced.watched, kernel.symbol))
      unwatched.push_back(short_kernel_name(kernel.symbol.c_str()));
  }
  if (raced.gap) {
    seen.not_checked.push_back(*raced.gap);
    if (unwatched.empty()) seen.not_checked.back().what += ", in later launches";
    seen.not_checked.back().optional = unwatched.empty();
  } else if (!unwatched.empty()) {
    seen.not_checked.push_back(
        races_gap("the race detector saw no launch of " + listed(unwatched) + "."));
  }
  if (unwatched.empty() && seen.hazards.empty())
    seen.tried = {
        "The race detector watched each of its kernels, and saw no race in global memory."};
  return {seen};
}

}  // namespace culab
