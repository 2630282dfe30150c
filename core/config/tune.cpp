// The `tune` key of an experiment.

#include <algorithm>

#include "config/keys.hpp"
#include "space/constraints.hpp"
#include "space/space.hpp"

namespace culab::config {
namespace {

constexpr double most_values = 100'000;

bool is_swept(const Sweep& sweep, const std::string& name) {
  const Axis* axis = find_named(sweep.axes, name);
  return axis != nullptr && axis->count > 1;
}

TunedParam read_values(const Entry& entry, const Step& step, Mistakes& mistakes) {
  const ParamInfo& param = find_param(step.experiment.subject, entry);
  if (param.text == TextKind::file)
    throw Mistake(entry.line, "'{}' is a file; sweep it in 'params'", entry.name);
  const Axis axis = read_axis(*entry.value, param, mistakes);
  if (is_swept(step.sweep, entry.name))
    throw Mistake(entry.line, "'{}' is swept in 'params' and also tuned; keep one", entry.name);
  if (axis.count > most_values)
    throw Mistake(entry.line, "'{}' has {} values, and at most {} can be tuned; use larger steps",
                  entry.name, format_quantity(axis.count, Unit::none),
                  format_quantity(most_values, Unit::none));
  TunedParam tuned{entry.name};
  while (tuned.values.size() < static_cast<std::size_t>(axis.count))
    tuned.values.push_back(axis.at(tuned.values.size()));
  // In order, since the search takes neighbouring values to behave alike.
  std::ranges::sort(tuned.values);
  tuned.values.erase(std::unique(tuned.values.begin(), tuned.values.end()), tuned.values.end());
  return tuned;
}

std::string read_variant(const Node& node, const Section& section, const Experiment& experiment) {
  const Node* given = section.find("variant");
  if (given == nullptr && experiment.variants.size() == 1) return experiment.variants[0];
  if (given == nullptr)
    throw Mistake(node.line, "'tune' needs the 'variant' to tune, one of {}",
                  listed(experiment.variants));
  std::string name = read_choice(*given, "variant", names_in(experiment.subject.variants));
  if (!has(experiment.variants, name))
    throw Mistake(given->line, "'{}' is not among 'variants'; add it there", name);
  return name;
}

/// A number of tries, or a time with its unit.
void read_budget(const Node& node, Tune& tune) {
  const std::string text = read_text(node, "budget");
  if (text == "all") {
    tune.tries = most_tries;
  } else if (text.ends_with('s') || text.ends_with("min") || text.ends_with('h')) {
    tune.seconds = read_positive(node, "budget", Unit::seconds);
    tune.tries = most_tries;
  } else if (std::isdigit(static_cast<unsigned char>(text.back())) == 0) {
    throw Mistake(
        node.line,
        "'budget' takes a number of candidates to try, 'all', or a time such as 90s or 5min");
  } else {
    tune.tries = read_count(node, "budget", 1, most_tries);
  }
}

std::string read_condition(const Node& item, const SubjectInfo& plugin) {
  if (item.kind == Node::scalar && item.text.empty())
    throw Mistake(item.line, "a condition is empty; one that starts with ! must be in quotes");
  std::string text = read_text(item, "where");
  try {
    const Constraints parsed({text}, plugin);
  } catch (const UsageError& error) {
    throw Mistake(item.line, "in '{}', {}", text, error.what());
  }
  return text;
}

/// If the space differs between cases, only those that it leaves empty fail, when they run.
void refuse_unsearchable(const Node& where, const Step& step, const Tune& tune) {
  for (const auto& [start, name] : identifiers_in(join(tune.where, " "))) {
    const auto sets_it = [&, &name = name](const Params& row) { return find_named(row, name); };
    if (is_swept(step.sweep, name) ||
        (step.sweep.rows.size() > 1 && std::ranges::any_of(step.sweep.rows, sets_it)))
      return;
  }
  const std::string why = why_unsearchable(space_of(step, step.sweep.at(0)), tune);
  if (!why.empty()) throw Mistake(where.line, why);
}

}  // namespace

void read_tune(const Node& node, const std::vector<Entry>& overrides, Step& step,
               Mistakes& mistakes) {
  const Section section(node, "'tune'", {"variant", "over", "where", "budget", "seed"}, mistakes);
  Tune& tune = step.experiment.tune.emplace();
  mistakes.attempt([&] { tune.variant = read_variant(node, section, step.experiment); });
  section.read("budget", [&](const Node& value) { read_budget(value, tune); });
  section.read("seed", tune.seed, read_count, 0, INT64_MAX);
  section.read_each("where", [&](const Node& item) {
    tune.where.push_back(read_condition(item, step.experiment.subject));
  });

  const Node* over = section.find("over");
  if (over == nullptr || read_map(*over, "'over'").empty())
    throw Mistake(node.line, "'tune' needs 'over', with values to try: over: {block: [128, 256]}");
  for (const Entry& entry : over->entries) {
    const Entry* override = find_named(overrides, entry.name);
    mistakes.attempt([&] {
      step.tuned.push_back(read_values(override != nullptr ? *override : entry, step, mistakes));
    });
  }
  tune.over = names_in(step.tuned);
  const Node* where = section.find("where");
  if (mistakes.count() == 0) refuse_unsearchable(where != nullptr ? *where : node, step, tune);
}

std::vector<Entry> without_tuned(std::vector<Entry> overrides, const Section& experiment) {
  const Node* tune = experiment.find("tune");
  const Entry* over = tune != nullptr ? find_named(tune->entries, "over") : nullptr;
  std::erase_if(overrides, [&](const Entry& entry) {
    return over != nullptr && find_named(over->value->entries, entry.name) != nullptr;
  });
  return overrides;
}

}  // namespace culab::config
