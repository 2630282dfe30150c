#include "execute/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace culab {
namespace {

void append(Outcome& outcome, Outcome more) {
  std::ranges::move(more.results, std::back_inserter(outcome.results));
  outcome.deferred.merge(more.deferred);
}

bool replaced(const Plugin& plugin) {
  return os::file_stamp(plugin.path) != plugin.stamp;
}

Attempt refuse_replaced(const Step& step, const Job& job) {
  Attempt attempt;
  for (const std::string& variant : job.variants) {
    attempt.results.push_back(
        {.variant = variant,
         .status = Status::error,
         .message = fmt::format("The library of '{}' was replaced or removed "
                                "during the run. Put it back and add --resume, or run again.",
                                step.plugin.info.name),
         .postponed = true});
  }
  return attempt;
}

/// A crash may be the work of whatever ran before it in that process.
std::vector<Result> take_doubtful_crashes(Attempt& attempt) {
  std::vector<Result> doubtful;
  std::erase_if(attempt.results, [&](const Result& result) {
    const bool ran_alone = attempt.started.empty() || attempt.started == std::set{result.variant};
    if (result.status != Status::crashed || (ran_alone && !attempt.reused_worker)) return false;
    doubtful.push_back(result);
    return true;
  });
  return doubtful;
}

}  // namespace

Attempt Supervisor::attempt(const Step& step, const Job& job) {
  const bool spoilt = traced_ && job.mode != Mode::measure;
  if (plugin_ != step.plugin.path || step.plugin.info.fresh_process || spoilt) stop_worker();
  const bool reused = worker_ != nullptr;
  if (replaced(step.plugin)) return refuse_replaced(step, job);
  if (!worker_) {
    worker_ = std::make_unique<WorkerProcess>(Strings{"serve", step.plugin.path},
                                              os::Command{.environment = environment_});
    plugin_ = step.plugin.path;
  }
  // A profiler takes as long as it takes, and needs the worker to end in good order.
  const bool bare = job.mode == Mode::bare;
  Attempt attempt =
      attempt_job(*worker_, job, bare ? INFINITY : step.experiment.timeout, listener_);
  if (bare) worker_->let_finish(INFINITY);
  attempt.reused_worker = reused;
  traced_ = attempt.traced;
  if (!attempt.survived || bare) stop_worker();
  return !attempt.survived && replaced(step.plugin) ? refuse_replaced(step, job) : attempt;
}

Outcome Supervisor::retry(const Step& step, Job job, const std::vector<Result>& crashes) {
  job.variants.clear();
  for (const Result& crash : crashes) job.variants.push_back(crash.variant);
  stop_worker();
  Outcome outcome = run(step, job);
  for (Result& result : outcome.results) {
    if (result.status == Status::ok)
      result.notes.push_back(
          "It passed in a fresh process, after crashing in one that had run other code. " +
          crashes[0].message);
  }
  return outcome;
}

Outcome Supervisor::retry_after_leak(const Step& step, const Job& job, const Attempt& failed) {
  stop_worker();
  Outcome outcome = run(step, job);
  for (Result& result : outcome.results) {
    const auto before = std::ranges::find(failed.results, result.variant, &Result::variant);
    if (result.status != Status::ok || before == failed.results.end() ||
        before->status == Status::ok)
      continue;
    result.findings.push_back(
        {FindingKind::leak, Severity::note,
         fmt::format(
             "It needed a fresh process, because earlier cases had leaked {} of GPU memory.",
             format_quantity(failed.leaked, Unit::bytes)),
         "Free what the plugin allocates, or make it with c.output."});
  }
  return outcome;
}

/// Times each variant alone to find who did the damage, and then the others together again.
Outcome Supervisor::isolate(const Step& step, Job job, const std::string& damage) {
  Outcome outcome;
  for (const std::string& variant : std::exchange(job.variants, {})) {
    Job alone = job;
    alone.variants = {variant};
    stop_worker();
    append(outcome, run(step, alone));
  }
  const auto ok = [](const Result& result) { return result.status == Status::ok; };
  if (std::ranges::all_of(outcome.results, ok)) {
    for (Result& result : outcome.results) {
      result.findings.push_back(
          {FindingKind::unchecked, Severity::warning,
           "One of the variants did damage while they were timed together, but none did alone. " +
               damage,
           "Look for a rare write out of bounds, with --thorough."});
    }
    return outcome;
  }
  for (const Result& result : outcome.results) {
    if (ok(result)) job.variants.push_back(result.variant);
  }
  std::erase_if(outcome.results, ok);
  stop_worker();
  append(outcome, run(step, job));
  return outcome;
}

/// Retries call this again. That ends, since each has a fresh worker or fewer variants, and what
/// one variant does in a fresh worker is final.
Outcome Supervisor::run(const Step& step, Job job) {
  Outcome outcome;
  while (!job.variants.empty()) {
    Attempt last = attempt(step, job);
    if (last.reused_worker && last.leaked > 0) {
      append(outcome, retry_after_leak(step, job, last));
      break;
    }
    std::erase_if(job.variants, [&](const std::string& variant) {
      return last.deferred.contains(variant) ||
             std::ranges::count(last.results, variant, &Result::variant) > 0;
    });

    const std::vector<Result> suspects = take_doubtful_crashes(last);
    if (last.started.empty() && !suspects.empty()) {
      append(outcome, retry(step, job, suspects));
    } else {
      for (const Result& suspect : suspects) append(outcome, retry(step, job, {suspect}));
    }
    if (!last.unblamed.empty())
      append(outcome, isolate(step, std::exchange(job, {}), last.unblamed));
    append(outcome, std::move(last));
  }
  return outcome;
}

}  // namespace culab
