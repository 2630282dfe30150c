#include "run/lane.hpp"

#include <algorithm>

#include "program/examine.hpp"
#include "run/diagnose.hpp"
#include "run/explain.hpp"
#include "run/privacy.hpp"
#include "run/suspicion.hpp"
#include "run/thorough.hpp"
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

Lane::Lane(const Strings& environment, Journal& journal, const ShowActivity& show)
    : journal_(journal),
      show_(show),
      supervisor_(environment, {[this](const Card& card) { journal_.add(card_ = card); },
                                [this](const std::string& variant) { show_(*task_, variant); }}) {}

std::optional<Task> Lane::run(const Task& task) {
  task_ = &task;
  if (task.step->program) {
    run_programs(task);
    return std::nullopt;
  }
  const bool repeated = task.job.measure.repeats > 1 && task.job.mode != Mode::bare;
  if (repeated) supervisor_.rest();
  Outcome outcome = supervisor_.run(*task.step, task.job);
  if (repeated) repeat(task, outcome.results);
  if (task.step->experiment.explain && task.job.mode != Mode::bare) {
    supervisor_.rest();
    explain_results(*task.step, task.job, supervisor_.environment(), outcome.results);
  }
  for (Result& result : outcome.results) complete(task, result);
  journal_.add(std::move(outcome.results));

  if (outcome.deferred.empty()) return std::nullopt;
  Task rest = task;
  std::erase_if(rest.job.variants,
                [&](const std::string& variant) { return !outcome.deferred.contains(variant); });
  rest.job.mode = Mode::untraced;
  rest.job.census = outcome.deferred;
  return rest;
}

void Lane::run_programs(const Task& task) {
  supervisor_.rest();
  if (!gpu_) {
    gpu_ = test_gpu_apart(supervisor_.environment());
    for (const Card& card : gpu_->cards) journal_.add(card_ = card);
  }
  for (const std::string& variant : task.job.variants) {
    show_(task, variant);
    Result result =
        examine_program({*task.step, task.job.params, variant, supervisor_.environment(), *gpu_,
                         task.job.mode == Mode::bare});
    label(task, result);
    remove_home(result);
    journal_.add(std::vector{std::move(result)});
  }
}

void Lane::repeat(const Task& task, std::vector<Result>& results) {
  Job job = task.job;
  job.variants.clear();
  std::map<std::string, std::vector<Result>> processes;
  for (const Result& result : results) {
    if (!result.timing) continue;
    job.variants.push_back(result.variant);
    processes[result.variant] = {result};
    if (on_device(task.step->plugin.info, result.variant)) job.measure.timer = result.timing->timer;
    if (result.timing->census) job.census[result.variant] = *result.timing->census;
  }
  job.mode = job.measure.timer == Timer::kernel ? Mode::measure : Mode::untraced;

  for (int process = 1; process < job.measure.repeats; ++process) {
    supervisor_.rest();
    for (Result& result : supervisor_.run(*task.step, job).results)
      processes[result.variant].push_back(std::move(result));
  }
  for (Result& result : results) {
    if (result.timing) result = combine_processes(processes[result.variant], job.measure.precision);
  }
}

void Lane::label(const Task& task, Result& result) const {
  const Experiment& experiment = task.step->experiment;
  result.experiment = experiment.name;
  result.case_index = task.case_index;
  result.params = task.job.params;
  if (uses_gpu(experiment)) {
    result.gpu = card_.name;
    result.card = card_.id;
  }
}

void Lane::complete(const Task& task, Result& result) {
  const Experiment& experiment = task.step->experiment;
  label(task, result);
  if (task.job.mode != Mode::bare) {
    settle_suspicion(supervisor_, *task.step, task.job, result);
    if (experiment.thorough) verify_alone(supervisor_, *task.step, task.job, result);
    for (const Pass pass : passes_for(experiment, result)) {
      supervisor_.rest();
      const Job bare = job_for_one(task.job, result.variant, Mode::bare);
      result.diagnoses.push_back(diagnose(*task.step, bare, pass, supervisor_.environment()));
    }
    if (experiment.thorough) hold_to_diagnoses(result);
  }
  remove_home(result);
}

}  // namespace culab
