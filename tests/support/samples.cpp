#include "support/samples.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "config/config.hpp"
#include "judge/judge.hpp"
#include "subject/kinds.hpp"

namespace culab::test {

Plugin demo_plugin() {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::int64_t one = 1;
  return {{.name = "demo",
           .params = {{"n", "", one, Limits::min(), Limits::max()},
                      {"y", "", one, one, std::int64_t{100}},
                      {"size", "", one, one, Limits::max(), {}, Unit::bytes},
                      {"x", "", 0.5, -1e300, 1e300},
                      {"on", "", false},
                      {"mode", "", "no", {}, {}, {"no", "on", "快"}}},
           .variants = {{"a"}, {"b"}, {"cpu", "", Side::host}},
           .metrics = {{"leaked", "", Unit::bytes}}}};
}

Plan plan_of(const std::string& bytes, const Strings& set) {
  return config::read_config({"c.yaml", bytes, "c", {}, set},
                             subject_kinds([](const PluginRequest& request) {
                               if (request.name_or_path != "demo")
                                 throw UsageError("there is no such plugin");
                               return demo_plugin();
                             }));
}

std::string mistakes_in(const std::string& bytes, const Strings& set) {
  try {
    plan_of(bytes, set);
    return "";
  } catch (const UsageError& error) {
    return error.what();
  }
}

void set_time(Result& result, double seconds, double error) {
  result.seconds = Interval{seconds, seconds * (1 - error), seconds * (1 + error)};
}

void fail(Result& result, Symptom symptom, const std::string& text) {
  result.incidents = {{symptom, text}};
  judge_row({}, result);
}

Run to_judge_again(Run run) {
  for (Result& result : run.results) static_cast<Verdict&>(result) = {};
  return run;
}

Run run_of(const std::string& config) {
  const Plan plan = plan_of(config);
  Run run{.title = plan.title, .description = plan.description, .config = plan.config};
  add_card(run.machine, {.id = "c1",
                         .name = "Card",
                         .multiprocessors = 100,
                         .l2_cache = 50e6,
                         .peak_bandwidth = 1e12,
                         .peak_clock = 1e9,
                         .link_bandwidth = 25e9});
  for (const Step& step : plan.steps) {
    run.experiments.push_back(step.experiment);
    for (std::size_t index = 0; index < step.experiment.cases; ++index) {
      for (const std::string& variant : step.experiment.variants) {
        Result result{{step.experiment.name, index, step.sweep.label_at(index),
                       step.sweep.at(index), "Card", "c1"},
                      {.variant = variant,
                       .output_checked = true,
                       .timing = Timing{.timer = Timer::kernel,
                                        .samples = 20,
                                        .converged = true,
                                        .resolution = 32e-9,
                                        .census = Census{.launches = 1}}}};
        set_time(result, std::abs(numeric_value(result.params[0].value).value_or(1)) *
                             (variant == "b" ? 0.5e-6 : 1e-6));
        judge_row(step.experiment, result);
        run.results.push_back(result);
      }
    }
  }
  return run;
}

}  // namespace culab::test
