#include "config/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/charts.hpp"
#include "config/experiment.hpp"

namespace culab::config {
namespace {

const Strings top_keys{"title", "description", "experiments", "slurm"};

/// Slurm's own hours:minutes:seconds, or a time with a unit.
std::string read_slurm_time(const Node& node) {
  const std::string text = read_text(node, "time");
  if (contains(text, ":")) return text;
  return fmt::format("{:.0f}", std::ceil(read_positive(node, "time", Unit::seconds) / 60));
}

SlurmSettings read_slurm(const Node& node, const Plan& plan, Mistakes& mistakes) {
  const Section section(node, "'slurm'",
                        {"shards", "partition", "account", "gpus", "time", "options"}, mistakes);
  SlurmSettings slurm;
  section.read("shards", [&](const Node& value) {
    slurm.shards = read_count(value, "shards", 1, most_shards);
  });
  for (const char* key : {"partition", "account"}) {
    section.read(key, [&](const Node& value) {
      slurm.options.push_back(fmt::format("--{}={}", key, read_text(value, key)));
    });
  }
  section.read("time", [&](const Node& value) {
    slurm.options.push_back("--time=" + read_slurm_time(value));
  });

  std::int64_t gpus = std::ranges::any_of(plan.steps, uses_gpu, &Step::experiment) ? 1 : 0;
  section.read("gpus", [&](const Node& value) { gpus = read_count(value, "gpus", 0, 64); });
  if (gpus > 0) slurm.options.push_back(fmt::format("--gres=gpu:{}", gpus));

  section.read("options", [&](const Node& list) {
    for (const Node* item : read_list(list, "options")) {
      slurm.options.push_back(read_text(*item, "options"));
      if (!slurm.options.back().starts_with("--"))
        mistakes.add(item->line, "write each option for sbatch as --name or --name=value");
    }
  });
  return slurm;
}

std::vector<Entry> read_overrides(const Strings& assignments, Mistakes& mistakes) {
  std::vector<Entry> overrides;
  for (const std::string& assignment : assignments) {
    mistakes.attempt([&] {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string::npos)
        throw Mistake(0, fmt::format("--set takes PARAM=VALUE, not '{}'", assignment));
      const std::string name = trimmed(assignment.substr(0, equals));
      if (find_named(overrides, name) != nullptr)
        throw Mistake(0,
                      fmt::format("--set gives '{0}' twice; to sweep it, write {0}=[a, b]", name));
      overrides.push_back({name, 0, load_argument(assignment.substr(equals + 1), mistakes)});
    });
  }
  return overrides;
}

void check_flags(const Plan& plan, const Context& context) {
  for (const std::string& name : context.only) {
    if (!has(context.names, name))
      context.mistakes.add(0, fmt::format("--only '{}' names no experiment; {}", name,
                                          suggest(name, context.names)));
  }
  Strings params;
  for (const Step& step : plan.steps) {
    for (const ParamInfo& param : step.plugin.info.params) {
      if (!has(params, param.name)) params.push_back(param.name);
    }
  }
  for (const Entry& entry : context.overrides) {
    if (!has(params, entry.name) && !plan.steps.empty())
      context.mistakes.add(0, fmt::format("--set '{}' names no parameter; {}", entry.name,
                                          suggest(entry.name, params)));
  }
}

/// A key may be there only to hold an anchor. If nothing uses that, the key may have lost its
/// indent.
Node without_anchor_holders(Node root, const Strings& keys, Mistakes& mistakes) {
  std::erase_if(root.entries, [&](const Entry& entry) {
    if (entry.name.starts_with("x-")) return true;
    const bool is_alias = entry.value->line < entry.line;
    if (has(keys, entry.name) || !entry.value->anchored || is_alias) return false;
    if (!entry.value->aliased)
      mistakes.add(entry.line,
                   fmt::format("'{0}' is not a key of a config, and no alias uses its anchor; "
                               "indent it under its experiment, or name it 'x-{0}'",
                               entry.name));
    return true;
  });
  return root;
}

Node scalar(const std::string& text) {
  return {.kind = Node::scalar, .text = text};
}

void add_key(Node& mapping, const char* key, const Node& value) {
  mapping.kind = Node::map;
  mapping.entries.push_back({key, 0, std::make_shared<Node>(value)});
}

std::string config_of(const Node& experiment) {
  Node root;
  add_key(root, "experiments", {.kind = Node::list, .items = {std::make_shared<Node>(experiment)}});
  return emit_yaml(root);
}

Plan read_document(const Source& source, const FindPlugin& find_plugin, Mistakes& mistakes) {
  const Node root = without_anchor_holders(*load_yaml(source.bytes, mistakes), top_keys, mistakes);
  const Section section(root, "a config", top_keys, mistakes);
  if (section.find("experiments") == nullptr) {
    throw Mistake(root.line,
                  fmt::format("the config {}; the smallest is 'experiments: [{{plugin: fill}}]'",
                              root.entries.empty() ? "is empty" : "has no 'experiments'"));
  }

  Plan plan;
  section.read("title", [&](const Node& value) { plan.title = read_prose(value, "title"); });
  section.read("description",
               [&](const Node& value) { plan.description = read_prose(value, "description"); });
  if (plan.title.empty()) plan.title = source.default_title;

  Context context{find_plugin, source.find_file, mistakes, source.only,
                  read_overrides(source.set, mistakes)};
  section.read("experiments", [&](const Node& list) {
    for (const Node* item : read_list(list, "experiments")) {
      mistakes.attempt([&] {
        if (auto step = read_experiment(*item, context)) plan.steps.push_back(std::move(*step));
      });
    }
  });
  section.read("slurm", [&](const Node& value) { plan.slurm = read_slurm(value, plan, mistakes); });
  check_flags(plan, context);

  if (mistakes.count() == 0) plan.config = emit_yaml(root);
  for (const std::string& name : source.only) plan.options.push_back("--only=" + name);
  for (const std::string& assignment : source.set) plan.options.push_back("--set=" + assignment);
  if (source.thorough) plan.options.emplace_back("--thorough");
  if (source.explain) plan.options.emplace_back("--explain");
  if (source.once) plan.options.emplace_back("--once");
  for (Step& step : plan.steps) {
    step.experiment.thorough |= source.thorough;
    step.experiment.explain |= source.explain;
    if (step.program) step.program->once |= source.once;
  }
  return plan;
}

/// --only may have left some out. Otherwise each is known by its place.
void take_wording_of_experiments(const Node& list, Run& run, Mistakes& mistakes) {
  const std::vector<const Node*> items = read_list(list, "experiments");
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Entry *name = find_named(items[i]->entries, "name"),
                *question = find_named(items[i]->entries, "question"),
                *charts = find_named(items[i]->entries, "charts");
    const bool all_ran = items.size() == run.experiments.size();
    if (!all_ran && name == nullptr)
      throw Mistake(items[i]->line,
                    "these results are of only some experiments, and this one has no "
                    "'name' to be known by; run the config again");
    Experiment* experiment =
        all_ran ? &run.experiments[i] : find_named(run.experiments, printable(name->value->text));
    if (experiment == nullptr) continue;
    experiment->question = question != nullptr ? read_prose(*question->value, "question") : "";
    experiment->charts.clear();
    if (charts != nullptr)
      experiment->charts = read_charts(*charts->value, experiment->plugin, mistakes);
  }
}

}  // namespace

Plan read_config(const Source& source, const FindPlugin& find_plugin) {
  Mistakes mistakes(source.file);
  Plan plan;
  mistakes.attempt([&] { plan = read_document(source, find_plugin, mistakes); });
  mistakes.throw_if_any();
  return plan;
}

std::vector<PluginRequest> plugins_in(const Source& source) {
  std::vector<PluginRequest> requests;
  const auto note_only = [&](const PluginRequest& request) -> Plugin {
    requests.push_back(request);
    throw UsageError("not looked for");
  };
  Mistakes ignored(source.file);
  try {
    ignored.attempt([&] { read_document(source, note_only, ignored); });
  } catch (const UsageError&) {
    return requests;  // It has met as many mistakes as it reports at once.
  }
  return requests;
}

void take_wording_from(const Source& source, Run& run) {
  Mistakes mistakes(source.file);
  mistakes.attempt([&] {
    const Node root =
        without_anchor_holders(*load_yaml(source.bytes, mistakes), top_keys, mistakes);
    const Section section(root, "a config", top_keys, mistakes);
    const Node* list = section.find("experiments");
    if (list == nullptr || measured_part_of(emit_yaml(root)) != measured_part_of(run.config))
      throw Mistake(
          root.line,
          "this is not the config of these results, in which only the title, description, "
          "questions and charts may change; the end of their report has that config");
    run.config = emit_yaml(root);
    run.description.clear();
    section.read("title", [&](const Node& value) { run.title = read_prose(value, "title"); });
    section.read("description",
                 [&](const Node& value) { run.description = read_prose(value, "description"); });
    take_wording_of_experiments(*list, run, mistakes);
  });
  mistakes.throw_if_any();
}

std::optional<std::string> measured_part_of(const std::string& stored) {
  Mistakes mistakes("");
  Node root;
  if (!mistakes.attempt([&] { root = *load_yaml(stored, mistakes); })) return std::nullopt;
  const Entry* experiments = find_named(root.entries, "experiments");
  if (experiments == nullptr) return std::nullopt;

  std::string measured;
  const Node& list = *experiments->value;
  for (const NodePointer& item :
       list.kind == Node::list ? list.items : std::vector{experiments->value}) {
    Node experiment = *item;
    std::erase_if(experiment.entries, [](const Entry& entry) {
      return entry.name == "question" || entry.name == "charts";
    });
    experiment.flow = true;
    measured += emit_yaml(experiment);
  }
  return measured;
}

std::string config_for_plugin(const std::string& name_or_path) {
  Node experiment;
  add_key(experiment, "plugin", scalar(name_or_path));
  return config_of(experiment);
}

std::string config_for_program(const Program& program) {
  Node experiment, arguments{.kind = Node::list, .flow = true};
  add_key(experiment, "program", scalar(program.files.at(0)));
  for (const std::string& argument : program.arguments)
    arguments.items.push_back(std::make_shared<Node>(scalar(argument)));
  if (!program.arguments.empty()) add_key(experiment, "args", arguments);
  if (!program.input.empty()) add_key(experiment, "stdin", scalar(program.input));
  if (!program.input_file.empty()) add_key(experiment, "stdin_file", scalar(program.input_file));
  return config_of(experiment);
}

}  // namespace culab::config
