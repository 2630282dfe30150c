// Host timers that measured something else than their authors meant.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr double least_error = 0.05, least_start_up_share = 0.5, least_costly_start_up = 10e-3;
constexpr double least_missed_share = 0.75;

std::string each(const TimedStretch& timer, double seconds) {
  return format_quantity(seconds / static_cast<double>(timer.count), Unit::seconds);
}

std::string name_timer(const TimedStretch& timer) {
  if (timer.start_line == 0 || timer.start_line == timer.place.line) return "This timer";
  return fmt::format("The timer of lines {} to {}", timer.start_line, timer.place.line);
}

/// A kernel may run during the start-up that is taken off.
double true_seconds(const TimedStretch& timer) {
  return std::max(timer.seconds + timer.late_seconds - timer.start_up_seconds, timer.longest_work);
}

std::string remedy_for_timer(const TimedStretch& timer) {
  if (timer.truly_timed)
    return "That may be intended, since the program also measures the whole time of that work.";
  return is_python(timer.place)
             ? "Wait for the GPU before reading the clock, as with torch.cuda.synchronize()."
             : "Call cudaDeviceSynchronize() before reading the clock.";
}

Finding tell_launch_only(const TimedStretch& timer) {
  const bool misleads = !timer.truly_timed && timer.late_seconds > least_error * timer.seconds;
  const bool misses_nearly_all = timer.late_seconds > least_missed_share * true_seconds(timer);
  return finding_at(
      timer.place, FindingKind::timed_launch_only, misleads ? Severity::warning : Severity::note,
      fmt::format("{} stops before {} has finished, so it {}. In the traced run it covered {}, and "
                  "the true time was {}{}.",
                  name_timer(timer), timer.unfinished.empty() ? "the GPU" : timer.unfinished,
                  misses_nearly_all ? "measures only the launch"
                                    : "misses the last " + each(timer, timer.late_seconds),
                  each(timer, timer.seconds), each(timer, true_seconds(timer)),
                  timer.start_up_seconds > 0 ? ", without start-up" : ""),
      remedy_for_timer(timer));
}

Finding tell_start_up(const TimedStretch& timer) {
  return finding_at(
      timer.place, FindingKind::timed_startup,
      timer.start_up_seconds >= least_costly_start_up ? Severity::warning : Severity::note,
      fmt::format("{} measures mostly the start of CUDA and the loading of code. In the traced run "
                  "they took {} of its {}, and the true time was {}.",
                  name_timer(timer), each(timer, timer.start_up_seconds),
                  each(timer, timer.seconds), each(timer, true_seconds(timer))),
      "Do the work once before the timer starts.");
}

}  // namespace

Findings find_false_times(const Evidence& evidence) {
  Findings findings;
  for (const TimedStretch& timer : trace_in(evidence).timers) {
    if (timer.late_seconds > 0) findings.push_back(tell_launch_only(timer));
    if (timer.start_up_seconds > least_start_up_share * (timer.seconds + timer.late_seconds))
      findings.push_back(tell_start_up(timer));
  }
  return findings;
}

}  // namespace culab
