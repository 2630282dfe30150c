#include "passes/repeats.hpp"

#include "stats/estimate.hpp"

namespace culab {
namespace {

/// The first failure, or else one result whose interval covers the spread between the processes.
Result combine_processes(const std::vector<Result>& all, double precision) {
  Result result = all.front();
  Timing total = result.timing.value_or(Timing{});
  total.samples = total.outliers = total.throttled = 0;
  std::vector<Interval> times;
  for (const Result& one : all) {
    if (!one.seconds || !one.timing) return one;
    times.push_back(*one.seconds);
    total.samples += one.timing->samples;
    total.outliers += one.timing->outliers;
    total.throttled += one.timing->throttled;
  }
  result.seconds = combine(times);
  total.processes = static_cast<int>(times.size());
  total.converged = relative_error(*result.seconds) <= precision;
  result.timing = total;
  return result;
}

}  // namespace

void repeat_in_fresh_workers(Supervisor& supervisor, const Step& step, Job job,
                             std::vector<Result>& results) {
  job.variants.clear();
  std::map<std::string, std::vector<Result>> processes;
  for (const Result& result : results) {
    if (!result.timing) continue;
    job.variants.push_back(result.variant);
    processes[result.variant] = {result};
    if (on_device(step.plugin.info, result.variant)) job.measure.timer = result.timing->timer;
    if (result.timing->census) job.census[result.variant] = *result.timing->census;
  }
  job.mode = job.measure.timer == Timer::kernel ? Mode::measure : Mode::untraced;

  for (int process = 1; process < job.measure.repeats; ++process) {
    supervisor.stop_worker();
    for (Result& result : supervisor.run(step, job).results)
      processes[result.variant].push_back(std::move(result));
  }
  for (Result& result : results) {
    if (result.timing) result = combine_processes(processes[result.variant], job.measure.precision);
  }
}

}  // namespace culab
