#include "subject/plugin/plugin_kind.hpp"

#include <fmt/format.h>

#include "base/system.hpp"
#include "config/build.hpp"
#include "passes/passes.hpp"
#include "passes/probes/probes.hpp"
#include "space/constraints.hpp"
#include "subject/plugin/parts.hpp"
#include "subject/subject.hpp"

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

class PluginSubject : public Subject {
 public:
  explicit PluginSubject(Plugin plugin) : plugin_(std::move(plugin)) {}

  void build(Step& step, Catalog& catalog) override {
    add_kernel_headers(plugin_, step, catalog);
    step.experiment.subject.build = plugin_.info.build;
    step.sources = plugin_.sources;
    probes_ = std::make_unique<Probes>(step, domain_of_tuning(step.experiment));
  }

  [[nodiscard]] bool runs_variants_together() const override { return true; }

  std::unique_ptr<Executor> executor_for(const Step& /*step*/, const Job& /*job*/,
                                         Station& station) override {
    return worker_executor(plugin_, builder_, station);
  }

  [[nodiscard]] Passes passes() const override {
    return {.after_measuring = {read_counters, confirm_suspicions, verify_alone, sanitize_variants,
                                std::bind_front(&Probes::run, probes_.get())}};
  }

 private:
  Plugin plugin_;
  KernelBuilder builder_;
  std::unique_ptr<Probes> probes_;
};

PluginRequest read_request(const config::SubjectNode& node) {
  PluginRequest request{.name_or_path = config::read_text(node.value, "plugin")};
  node.experiment.read("build", [&](const config::Node& build) {
    if (!request.name_or_path.ends_with(".cu"))
      throw config::Mistake(build.line,
                            "'build' is only for a plugin given as a .cu file; remove it");
    const config::Section section = config::build_section(build, node.mistakes);
    section.refuse({"defines", "sources"}, "is only for a 'program'");
    request.flags = config::read_words(section, "flags");
    request.libraries = config::read_words(section, "libraries");
  });
  return request;
}

Plugin read_plugin(const config::SubjectNode& node, const FindPlugin& find_plugin) {
  const PluginRequest request = read_request(node);
  try {
    return find_plugin(request);
  } catch (const UsageError& error) {
    if (!node.source.implied) throw config::Mistake(node.value.line, error.what());
    const auto program = os::find_program(request.name_or_path);
    if (!program || os::Path(request.name_or_path).has_extension()) throw;
    throw UsageError(fmt::format("{}. For the program of that name, give its path: {}",
                                 error.what(), program->string()));
  }
}

/// Its file, or a name that is no file's.
bool names_plugin(const os::Path& path, bool has_arguments) {
  if (has_arguments) return false;
  if (path.extension() == ".so" || path.extension() == ".cu") return true;
  return !path.has_extension() && !path.has_parent_path() && !is_regular_file(path);
}

}  // namespace

config::SubjectKind plugin_kind(const FindPlugin& find_plugin) {
  return {
      "plugin", {"seed"}, names_plugin, [find_plugin](const config::SubjectNode& node, Step& step) {
        Plugin plugin = read_plugin(node, find_plugin);
        step.experiment.subject = plugin.info;
        node.experiment.read("seed", step.experiment.inputs.seed, config::read_count, 0, INT64_MAX);
        step.subject = std::make_shared<PluginSubject>(std::move(plugin));
      }};
}

}  // namespace culab
