#include <fmt/format.h>

#include "cli/plan.hpp"
#include "cli/terminal.hpp"
#include "os/signals.hpp"

namespace culab::cli {

ExitCode check(const Options& options) {
  const Plan plan = load_plan(options);
  std::size_t cases = 0;
  for (const auto& [experiment, plugin, sweep, program, tuned] : plan.steps) {
    say(fmt::format("{}: {} of {}, with {}", experiment.name, count_of(experiment.cases, "case"),
                    plugin.info.name, listed(experiment.variants)));
    if (experiment.tune)
      say(fmt::format("  in each, {} is tuned over {}", experiment.tune->variant,
                      listed(experiment.tune->over)));
    for (std::size_t index = 0; index < experiment.cases; ++index) {
      os::throw_if_interrupted();
      say("  " + (plugin.info.params.empty() ? "no parameters"
                                             : describe_params(plugin.info, sweep.at(index))));
    }
    cases += experiment.cases;
  }
  say(fmt::format("Valid: {} in {}.", count_of(cases, "case"),
                  count_of(plan.steps.size(), "experiment")));
  return success;
}

}  // namespace culab::cli
