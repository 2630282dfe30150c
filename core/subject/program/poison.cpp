#include "subject/program/poison.hpp"

#include <algorithm>
#include <set>

namespace culab {
namespace {

std::set<std::string> outcome_of(const CheckRun& run) {
  const Strings lines =
      concat(concat({describe(run.exit)}, split(run.out + run.err, '\n')), run.written_files());
  return {lines.begin(), lines.end()};
}

}  // namespace

std::optional<bool> poison_matters(CheckRuns& checks, os::Command command, const CheckRun& first) {
  set_variable(command, "CUDA_INJECTION64_PATH", injected_library());
  os::Command poisoned = command;
  set_variable(poisoned, poison_variable, "1");

  // The suspects are what is in every run without poison, and in none with it. A line must go
  // missing twice, or it may be one that varies seldom. It must then come back, or it may be one
  // that changes slowly, such as the time of day.
  std::set<std::string> suspects = outcome_of(first);
  for (const bool with_poison : {true, true, false}) {
    // A fault has been seen, which is worth the whole budget of a long program.
    const double limit = std::min(checks.seconds_left(INFINITY), 2 + 5 * first.seconds());
    if (first.timed_out || limit < first.seconds()) return std::nullopt;
    const CheckRun run = checks.run(with_poison ? "poisoned memory" : "without poison",
                                    with_poison ? poisoned : command, limit,
                                    {.event = [](const Ring::Entry& /*ignored*/) {}});
    if (run.timed_out) return std::nullopt;
    const std::set<std::string> outcome = outcome_of(run);
    std::erase_if(suspects,
                  [&](const std::string& line) { return outcome.contains(line) == with_poison; });
    if (suspects.empty()) return false;
  }
  return true;
}

}  // namespace culab
