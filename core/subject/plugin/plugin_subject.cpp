#include "subject/plugin/plugin_subject.hpp"

#include "passes/passes.hpp"
#include "space/constraints.hpp"
#include "subject/plugin/parts.hpp"

namespace culab {
namespace {

/// The conditions of a search may name sizes too.
Domain domain_of_tuning(const Experiment& experiment) {
  return [where = experiment.tune.value_or(Tune{}).where,
          plugin = experiment.subject](const Params& params) {
    Constraints constraints(where, plugin);
    for (std::size_t i = 0; i < params.size(); ++i) constraints.set(i, params[i].value);
    return constraints.hold();
  };
}

}  // namespace

void PluginSubject::build(Step& step, Catalog& catalog) {
  add_kernel_headers(plugin_, step, catalog);
  step.experiment.subject.build = plugin_.info.build;
  step.sources = plugin_.sources;
  probes_ = std::make_unique<Probes>(step, domain_of_tuning(step.experiment));
}

std::unique_ptr<Executor> PluginSubject::executor_for(const Step& /*step*/, const Job& /*job*/,
                                                      Station& station) {
  return worker_executor(plugin_, builder_, station);
}

Passes PluginSubject::passes() const {
  return {.after_measuring = {read_counters, confirm_suspicions, verify_alone, sanitize_variants,
                              std::bind_front(&Probes::run, probes_.get())}};
}

}  // namespace culab
