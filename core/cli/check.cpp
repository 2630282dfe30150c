#include <fmt/format.h>

#include "base/signals.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "space/space.hpp"

namespace culab::cli {
namespace {

std::string describe_space(const Step& step, std::size_t index, const Tune& tune) {
  const Space space = space_of(step, step.sweep.at(index));
  if (const std::string why = why_unsearchable(space, tune); !why.empty())
    return "; it will fail: " + why;
  std::mt19937_64 random(tune.seed);
  const std::size_t count = sample(space, 1, random).count;
  std::string budget = count > 0 && count <= tune.tries ? "all" : std::to_string(tune.tries);
  if (tune.seconds > 0) budget = "for " + format_quantity(tune.seconds, Unit::seconds);
  return fmt::format("; {}, and it tries {}",
                     count > 0 ? count_of(count, "candidate") : "a space too large to count",
                     budget);
}

}  // namespace

ExitCode check(const Options& options) {
  const Plan plan = load_plan(options);
  std::size_t cases = 0;
  for (const Step& step : plan.steps) {
    const Experiment& experiment = step.experiment;
    const SubjectInfo& plugin = step.experiment.subject;
    say(fmt::format("{}: {} of {}{}", experiment.name, count_of(experiment.cases, "case"),
                    is_program(plugin) ? "" : plugin.name + ", with ",
                    listed(experiment.variants)));
    if (experiment.tune)
      say(fmt::format("  in each case, {} is tuned over {}", experiment.tune->variant,
                      listed(experiment.tune->over)));
    for (std::size_t index = 0; index < experiment.cases; ++index) {
      os::throw_if_interrupted();
      const std::string label = step.sweep.label_at(index);
      say("  " + (label.empty() ? "" : label + ": ") +
          (plugin.params.empty() ? "no parameters"
                                 : describe_params(plugin, step.sweep.at(index))) +
          (experiment.tune ? describe_space(step, index, *experiment.tune) : ""));
    }
    cases += experiment.cases;
  }
  say(fmt::format("Valid: {} in {}.", count_of(cases, "case"),
                  count_of(plan.steps.size(), "experiment")));
  return success;
}

}  // namespace culab::cli
