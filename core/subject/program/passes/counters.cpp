#include "passes/passes.hpp"
#include "subject/program/passes/passes.hpp"

namespace culab {

std::vector<Evidence> read_program_counters(Bench& bench) {
  constexpr double least_limit = 20, slowdown = 10;
  if (!bench.experiment.explain) return {};
  const Evidence& row = bench.rows[0];
  const Attempt& traced = *bench.traced;
  if (!traced.refusal.empty())
    return {only_gap(
        row,
        counters_gap("reading them needs extra runs of the program, which could not be made"))};
  const ProgramTrace* trace = checked_trace(bench);
  if (trace == nullptr || trace->fault || traced.lost) return {};
  Job job = bench.job_for(row, Mode::explain, "counters");
  job.limit = least_limit + slowdown * traced.seconds;
  return run_for_counters(bench, job);
}

}  // namespace culab
