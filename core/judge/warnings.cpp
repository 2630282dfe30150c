#include "judge/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr double slow_clock = 0.7;  // Of the peak. Some cards run at 78% of it by default.
constexpr double harmless = 0.05;   // An error in a figure that no reader would mind.
constexpr double unsteady = 0.5;    // How far off a time with many outliers may be.

/// Whether a time that is off by this share could change the order of the variants, the figure of
/// the fastest, or the verdict of an expectation.
bool could_matter(double doubt, const Result& result, Rows one_case, const Experiment& experiment) {
  const auto is_near = [&](double value, double other) {
    return std::max(value, other) <= (1 + doubt) * std::min(value, other);
  };
  const double seconds = result.seconds.value_or(Interval{}).estimate;
  bool fastest = true;
  for (const Result& rival : one_case) {
    if (&rival == &result || !rival.seconds || !speedup_over(&rival, result)) continue;
    if (is_near(seconds, rival.seconds->estimate)) return true;
    fastest &= seconds < rival.seconds->estimate;
  }
  const auto is_at_stake = [&](const Expectation& expectation, const Result& row) {
    const auto value = metric_of(row, expectation.metric);
    const bool rests_on_it = &row == &result || (expectation.metric == metric::speedup &&
                                                 result.variant == experiment.baseline);
    return value && rests_on_it && covers(expectation, row) &&
           (is_near(*value, expectation.at_least.value_or(-1)) ||
            is_near(*value, expectation.at_most.value_or(-1)));
  };
  for (const Expectation& expectation : experiment.expect) {
    if (std::ranges::any_of(one_case,
                            [&](const Result& row) { return is_at_stake(expectation, row); }))
      return true;
  }
  return fastest && doubt > harmless;
}

}  // namespace

Strings find_warnings(const Result& result, Rows one_case, const Experiment& experiment,
                      const Card* card) {
  if (!result.seconds || !result.timing) return {};
  const Timing& timing = *result.timing;
  Strings warnings;
  const auto warn = [&](bool condition, std::string text) {
    if (condition) warnings.push_back(std::move(text));
  };
  for (const Finding& finding : result.findings) {
    warn(finding.accepted.empty() && (finding.kind == FindingKind::impossible_rate ||
                                      finding.kind == FindingKind::escaped_work),
         finding.message + " " + finding.remedy);
  }
  const double error = relative_error(*result.seconds);
  const double peak_clock = card != nullptr ? card->peak_clock : 0;
  const double slowdown =
      timing.sm_clock > 0 && peak_clock > 0 ? peak_clock / timing.sm_clock - 1 : 1;
  const auto matters = [&](double doubt) {
    return could_matter(doubt, result, one_case, experiment);
  };
  warn(timing.throttled > 0 && matters(slowdown),
       "The GPU was slowed by its power or heat limit during some samples. They were kept.");
  warn(timing.throttled == 0 && timing.sm_clock > 0 && timing.sm_clock < slow_clock * peak_clock,
       fmt::format(
           "The GPU's clock fell to under {:g}% of its peak. It may be locked, or saving power.",
           100 * slow_clock));
  warn(timing.samples == 1,
       "There was time for one sample only, so there is no interval. Raise max_time.");
  warn(timing.samples > 1 && !timing.converged && matters(error),
       fmt::format("The interval did not narrow to ±{:g}%. Raise {}, or quieten the machine.",
                   100 * experiment.measure.precision,
                   timing.processes > 1 ? "repeats" : "max_time"));
  warn(timing.outliers * 5 > timing.samples && matters(unsteady),
       "More than a fifth of the samples were far outliers, so the time is not steady.");
  warn(!timing.fallback.empty(),
       fmt::format("Timed with events, which add some microseconds, because {}.", timing.fallback));
  warn(timing.timer == Timer::kernel && timing.census && !suits_tracing(*timing.census),
       "Kernel records slow work of many launches, and miss the host's part of a copy. Use the "
       "timer auto.");
  return warnings;
}

}  // namespace culab
