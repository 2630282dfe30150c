#include "config/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/keys.hpp"

namespace culab::config {
namespace {

std::vector<Entry> read_overrides(const Strings& assignments, Mistakes& mistakes) {
  std::vector<Entry> overrides;
  for (const std::string& assignment : assignments) {
    mistakes.attempt([&] {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string::npos)
        throw Mistake(0, "--set takes PARAM=VALUE, not '{}'", assignment);
      const std::string name = trimmed(assignment.substr(0, equals));
      if (find_named(overrides, name) != nullptr)
        throw Mistake(0, "--set gives '{0}' twice; to sweep it, write {0}=[a, b]", name);
      overrides.push_back({name, 0, load_argument(assignment.substr(equals + 1), mistakes)});
    });
  }
  return overrides;
}

void check_flags(const Plan& plan, const Context& context) {
  for (const std::string& name : context.source.only) {
    if (!has(context.names, name))
      context.mistakes.add(0, fmt::format("--only '{}' names no experiment; {}", name,
                                          suggest(name, context.names)));
  }
  Strings params;
  for (const Step& step : plan.steps) {
    for (const ParamInfo& param : step.experiment.subject.params) {
      add_once(params, param.name);
    }
  }
  for (const Entry& entry : context.overrides) {
    if (!has(params, entry.name) && !plan.steps.empty())
      context.mistakes.add(0, fmt::format("--set '{}' names no parameter; {}", entry.name,
                                          suggest(entry.name, params)));
  }
}

/// Of --seed, --values and --misaligned.
void apply_input_flags(const Source& source, Plan& plan) {
  const auto scalar = [](const std::string& text) {
    return Node{.kind = Node::scalar, .text = trimmed(text)};
  };
  const std::size_t options_before = plan.options.size(), equals = source.values.rfind('=');
  if (!source.seed.empty()) plan.options.push_back("--seed=" + source.seed);
  if (!source.values.empty()) plan.options.push_back("--values=" + source.values);
  if (source.misaligned) plan.options.emplace_back("--misaligned");
  if (!source.values.empty() && equals == std::string::npos)
    throw Mistake(0, "--values takes INPUT=PATTERN, such as x=negative, not '{}'", source.values);

  for (Step& step : plan.steps) {
    if (plan.options.size() > options_before && is_program(step.experiment.subject))
      throw Mistake(0, "{} is for a plugin, and '{}' runs a program; choose another with --only",
                    plan.options.back(), step.experiment.name);
    Inputs& inputs = step.experiment.inputs;
    if (!source.seed.empty()) inputs.seed = read_count(scalar(source.seed), "--seed", 0, INT64_MAX);
    inputs.misaligned = source.misaligned;
    if (source.values.empty()) continue;
    inputs.buffer = source.values.substr(0, equals);
    inputs.pattern = read_enum<ValuePattern>(scalar(source.values.substr(equals + 1)), "--values");
  }
}

/// They take the place of what the config says.
void apply_flags(const Source& source, Plan& plan, Mistakes& mistakes) {
  for (const std::string& name : source.only) plan.options.push_back("--only=" + name);
  for (const std::string& assignment : source.set) plan.options.push_back("--set=" + assignment);
  if (source.thorough) plan.options.emplace_back("--thorough");
  if (source.explain) plan.options.emplace_back("--explain");
  const auto& [kernel, launch] = source.chosen;
  if (!kernel.empty()) plan.options.push_back("--kernel=" + kernel);
  if (launch > 0) plan.options.push_back("--launch=" + std::to_string(launch));
  if (source.once) plan.options.emplace_back("--once");
  if (source.quick) plan.options.emplace_back("--quick");
  if (source.safe_to_rerun) plan.options.emplace_back("--safe-to-rerun");
  mistakes.attempt([&] { apply_input_flags(source, plan); });
  std::optional<double> timeout;
  if (!source.timeout.empty()) {
    plan.options.push_back("--timeout=" + source.timeout);
    // A bare number is seconds, as it is for timeout(1).
    const bool bare = source.timeout.find_first_not_of("0123456789.") == std::string::npos;
    const Node value{.kind = Node::scalar, .text = source.timeout + (bare ? "s" : "")};
    mistakes.attempt([&] { timeout = read_positive(value, "--timeout", Unit::seconds); });
  }
  for (Step& step : plan.steps) {
    Experiment& experiment = step.experiment;
    experiment.thorough = source.thorough || (experiment.thorough && !source.quick);
    experiment.quick = source.quick || (experiment.quick && !source.thorough);
    experiment.explain |= source.explain || source.chosen != KernelChoice{};
    if (!kernel.empty()) experiment.explained.kernel = kernel;
    if (launch > 0) experiment.explained.launch = launch;
    experiment.timeout = timeout.value_or(experiment.timeout);
  }
}

Plan read_document(const Source& source, const SubjectKinds& kinds, Mistakes& mistakes) {
  const Node root = load_top_level(source.bytes, mistakes);
  const Section section(root, "a config", top_keys, mistakes);
  if (section.find("experiments") == nullptr) {
    throw Mistake(root.line, "the config {}; the smallest is 'experiments: [{{plugin: fill}}]'",
                  root.entries.empty() ? "is empty" : "has no 'experiments'");
  }

  Plan plan;
  section.read("title", plan.title, read_prose);
  section.read("description", plan.description, read_prose);
  if (plan.title.empty()) plan.title = source.default_title;

  Context context{kinds, source, mistakes, read_overrides(source.set, mistakes)};
  section.read_each("experiments", [&](const Node& item) {
    if (auto step = read_experiment(item, context)) plan.steps.push_back(std::move(*step));
  });
  section.read("slurm", [&](const Node& value) { plan.slurm = read_slurm(value, plan, mistakes); });
  check_flags(plan, context);

  if (mistakes.count() == 0) plan.config = emit_yaml(root);
  apply_flags(source, plan, mistakes);
  return plan;
}

}  // namespace

Plan read_config(const Source& source, const SubjectKinds& kinds) {
  Mistakes mistakes(source.file);
  Plan plan;
  mistakes.attempt([&] { plan = read_document(source, kinds, mistakes); });
  mistakes.throw_if_any();
  return plan;
}

}  // namespace culab::config
