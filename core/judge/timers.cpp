// Host timers that measured something else than their authors meant.

#include <fmt/format.h>

#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr double least_error = 0.05, least_start_up_share = 0.5, least_costly_start_up = 10e-3;

std::string each(const TimedStretch& timer, double seconds) {
  return format_quantity(seconds / static_cast<double>(timer.count), Unit::seconds);
}

std::string name_timer(const TimedStretch& timer) {
  if (timer.start_line == 0 || timer.start_line == timer.place.line) return "This timer";
  return fmt::format("The timer of lines {} to {}", timer.start_line, timer.place.line);
}

double true_seconds(const TimedStretch& timer) {
  return timer.seconds + timer.late_seconds - timer.start_up_seconds;
}

Finding tell_launch_only(const TimedStretch& timer) {
  const bool misleads = !timer.truly_timed && timer.late_seconds > least_error * timer.seconds;
  return finding_at(
      timer.place, FindingKind::timed_launch_only, misleads ? Severity::warning : Severity::note,
      fmt::format("{} stops before {} has finished, so it measures only the launch. In the traced "
                  "run it covered {}, and the true time was {}{}.",
                  name_timer(timer), timer.unfinished.empty() ? "the GPU" : timer.unfinished,
                  each(timer, timer.seconds), each(timer, true_seconds(timer)),
                  timer.start_up_seconds > 0 ? ", without start-up" : ""),
      timer.truly_timed ? "That may be meant, since the program takes the whole time too."
                        : "Call cudaDeviceSynchronize() before reading the clock.");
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
