// Doubts about the samples of a time. Noise is mentioned only if it could change a conclusion.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/rules.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr double slow_clock = 0.7;  // Of the peak. Some cards run at 78% of it by default.
constexpr double harmless = 0.05;   // An error in a figure that no reader would mind.

bool is_within(double doubt, double value, double other) {
  return std::max(value, other) <= (1 + doubt) * std::min(value, other);
}

/// Whether a time that is off by this share could change whether an expectation holds.
bool could_decide_expectation(double doubt, const Standing& standing) {
  const Experiment& experiment = standing.experiment;
  for (const Expectation& expectation : experiment.expect) {
    for (const Result& row : standing.one_case) {
      const auto value = metric_of(row, expectation.metric);
      const bool rests_on_it =
          &row == &standing.row ||
          (expectation.metric == metric::speedup && standing.row.variant == experiment.baseline);
      if (value && rests_on_it && covers(expectation, row) &&
          (is_within(doubt, *value, expectation.at_least.value_or(-1)) ||
           is_within(doubt, *value, expectation.at_most.value_or(-1))))
        return true;
    }
  }
  return false;
}

/// Whether it could change that, the order of the variants, or the figure of the fastest.
bool could_matter(double doubt, const Standing& standing) {
  const double seconds = standing.row.seconds->estimate;
  bool fastest = true;
  for (const Result& rival : standing.one_case) {
    if (&rival == &standing.row || !speedup_over(&rival, standing.row)) continue;
    if (is_within(doubt, seconds, rival.seconds->estimate)) return true;
    fastest &= seconds < rival.seconds->estimate;
  }
  return (fastest && doubt > harmless) || could_decide_expectation(doubt, standing);
}

}  // namespace

Findings find_unsteady_time(const Standing& standing) {
  const Result& result = standing.row;
  // A program is timed as often as its user asks, and not until a precision is reached.
  if (!result.seconds || !result.timing || result.program) return {};
  const Timing& timing = *result.timing;
  Findings findings;
  const auto warn = [&](bool condition, const std::string& message, const char* remedy) {
    if (condition)
      findings.push_back(
          {FindingKind::unsteady_time, Severity::warning, message, remedy, Origin::timing});
  };
  const double peak_clock = standing.card != nullptr ? standing.card->peak_clock : 0;
  const double slowdown =
      timing.sm_clock > 0 && peak_clock > 0 ? peak_clock / timing.sm_clock - 1 : 1;
  warn(timing.throttled > 0 && could_matter(slowdown, standing),
       fmt::format("The GPU was slowed by its power or heat limit during {} of the timed runs.",
                   2 * timing.throttled > timing.samples ? "most" : "some"),
       "The time includes those runs. For a steady time, lock a lower clock with nvidia-smi -lgc.");
  warn(timing.throttled == 0 && timing.sm_clock > 0 && timing.sm_clock < slow_clock * peak_clock,
       fmt::format("The GPU's clock fell to under {:g}% of its peak.", 100 * slow_clock),
       "The clock may be locked, or the GPU may be saving power.");
  warn(timing.samples == 1,
       "There was time for one sample only, so there is no confidence interval.",
       "Raise 'max_time' under 'measure' in the config.");
  warn(has_many_outliers(timing) && could_matter(unsteady_error, standing),
       "More than a fifth of the samples were far outliers, so the time is not steady.", "");
  warn(timing.timer == Timer::kernel && timing.census && !suits_tracing(*timing.census),
       "The timer 'kernel' uses CUPTI's records, which slow down work of many launches and miss "
       "the host's part of a copy.",
       "Set 'timer: auto' under 'measure' in the config.");

  // A wide interval is shown with the time, and every comparison allows for it. Only an expectation
  // goes by the estimate alone.
  const double error = relative_error(*result.seconds);
  if (timing.samples > 1 && !timing.converged && could_matter(error, standing))
    findings.push_back(
        {FindingKind::unsteady_time,
         could_decide_expectation(error, standing) ? Severity::warning : Severity::note,
         fmt::format("The confidence interval did not narrow to ±{:g}%.",
                     100 * standing.experiment.measure.precision),
         fmt::format("Raise '{}' under 'measure' in the config, or stop other work on the machine.",
                     timing.processes > 1 ? "repeats" : "max_time"),
         Origin::timing});
  return findings;
}

}  // namespace culab
