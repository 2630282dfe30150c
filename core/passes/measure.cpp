// Measures variants, in as many processes as the job's repeats, since one hides the spread between
// them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "execute/executor.hpp"
#include "passes/examine.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

using Repeats = std::vector<const Evidence*>;

void combine_times(Repeats timed, double precision, Evidence& row) {
  std::erase_if(timed, [](const Evidence* one) { return !one->seconds; });
  if (timed.size() > 1 && timed[0]->timing->traced) timed.erase(timed.begin());
  if (timed.empty()) return;
  Timing total = *timed[0]->timing;
  total.samples = total.outliers = total.throttled = 0;
  std::vector<Interval> times;
  for (const Evidence* one : timed) {
    // The interval of a single sample is a guess at the spread, which the repeats now show.
    const double estimate = one->seconds->estimate;
    times.push_back(one->timing->samples > 1 ? *one->seconds
                                             : Interval{estimate, estimate, estimate});
    total.samples += one->timing->samples;
    total.outliers += one->timing->outliers;
    total.throttled += one->timing->throttled;
  }
  row.seconds = timed.size() > 1 ? combine(times) : *timed[0]->seconds;
  total.processes = static_cast<int>(timed.size());
  total.converged = relative_error(*row.seconds) <= precision;
  row.timing = total;
}

/// A metric that any of them lacks is left out.
void combine_metrics(const Repeats& finished, Evidence& row) {
  row.metrics.clear();
  for (const auto& [name, first] : finished[0]->metrics) {
    std::vector<double> values;
    for (const Evidence* one : finished) {
      if (one->metrics.contains(name)) values.push_back(one->metrics.at(name));
    }
    if (values.size() < finished.size()) continue;
    const bool varies =
        std::ranges::any_of(values, [&](double value) { return value != values[0]; });
    row.metrics[name] = varies ? mean(values) : first;
    if (!varies || !std::isfinite(row.metrics[name])) continue;
    const auto [least, most] = std::ranges::minmax(values);
    row.ranges.push_back({name, least, most});
  }
}

/// The last stands for them all. If it was only interrupted, those that had finished still count.
Evidence combine_repeats(const std::vector<Evidence>& all, double precision) {
  Evidence row = all.back();
  if (!row.timing && find_incident(row, Symptom::interrupted) == nullptr) return row;
  Repeats finished;
  std::vector<Gap> told = row.not_checked;
  for (const Evidence& one : all) {
    if (one.timing) finished.push_back(&one);
    add_evidence(row, {.incidents = one.incidents});
    // The report shows the last one's output, which may not bear out another's gap.
    for (Gap gap : one.not_checked) {
      if (std::ranges::count(told, gap) > 0) continue;
      told.push_back(gap);
      gap.why = fmt::format("in repeat {}, {}", &one - all.data() + 1, gap.why);
      row.not_checked.push_back(gap);
    }
  }
  combine_times(finished, precision, row);
  combine_metrics(finished, row);
  return row;
}

/// Later processes use the timer and the census that the first one chose.
Job job_for_repeats(Job job, const std::vector<Evidence>& first) {
  for (const Evidence& row : first) {
    if (!row.timing) continue;
    if (row.timing->timer != Timer::wall) job.measure.timer = row.timing->timer;
    if (row.timing->census) job.census[row.variant] = *row.timing->census;
  }
  job.mode = job.measure.timer == Timer::kernel ? Mode::measure : Mode::untraced;
  return job;
}

}  // namespace

Outcome measure(Executor& executor, Job job) {
  if (job.measure.repeats == 1) return run_to_end(executor, job);
  executor.start_afresh();
  Outcome outcome = run_to_end(executor, job);
  job = job_for_repeats(job, outcome.rows);
  std::map<std::string, std::vector<Evidence>> repeats;
  for (const Evidence& row : outcome.rows) repeats[row.variant] = {row};

  for (int process = 1; process < job.measure.repeats; ++process) {
    std::erase_if(job.variants, [&](const std::string& variant) {
      return !repeats.contains(variant) || !repeats[variant].back().timing;
    });
    executor.start_afresh();
    for (Evidence& row : run_to_end(executor, job).rows)
      repeats[row.variant].push_back(std::move(row));
  }
  for (Evidence& row : outcome.rows) {
    if (repeats[row.variant].size() > 1)
      row = combine_repeats(repeats[row.variant], job.measure.precision);
  }
  return outcome;
}

}  // namespace culab
