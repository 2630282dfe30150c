// What a stored config gave to its programs, which results do not hold anywhere else.

#include <algorithm>

#include "config/read.hpp"
#include "config/stored.hpp"

namespace culab::config {
namespace {

/// The key's text, its items, or its entries as NAME=VALUE in the order of their names.
Strings texts_under(const Node& experiment, std::string_view key) {
  const Entry* entry = find_named(experiment.entries, key);
  if (entry == nullptr) return {};
  const Node& node = *entry->value;
  if (node.kind == Node::scalar) return {node.text};
  Strings texts;
  for (const Entry& inner : node.entries) texts.push_back(inner.name + "=" + inner.value->text);
  std::ranges::sort(texts);
  for (const NodePointer& item : node.items) texts.push_back(item->text);
  return texts;
}

void add_inputs(const Node& experiment, ProgramInputs& inputs) {
  inputs.arguments = concat(inputs.arguments, texts_under(experiment, "args"));
  inputs.environment = concat(inputs.environment, texts_under(experiment, "env"));
  for (const char* key : {"stdin", "stdin_file"})
    inputs.input = concat(inputs.input, texts_under(experiment, key));
}

}  // namespace

std::map<std::string, ProgramInputs> read_program_inputs(const Run& run) {
  Mistakes ignored("");
  NodePointer root;
  std::vector<const Node*> items;
  ignored.attempt([&] {
    root = load_yaml(run.config, ignored);
    if (const Entry* list = find_named(root->entries, "experiments"))
      items = read_list(*list->value, "experiments");
  });

  std::map<std::string, ProgramInputs> all;
  if (items.size() == run.experiments.size()) {
    for (std::size_t i = 0; i < items.size(); ++i)
      add_inputs(*items[i], all[run.experiments[i].name]);
    return all;
  }
  // --only left some out. One that has no name could be any of the config's that have none.
  for (const Experiment& experiment : run.experiments) {
    const auto has_its_name = [&](const Node* item) {
      return texts_under(*item, "name") == Strings{experiment.name};
    };
    const bool named = std::ranges::any_of(items, has_its_name);
    for (const Node* item : items) {
      if (named ? has_its_name(item) : texts_under(*item, "name").empty())
        add_inputs(*item, all[experiment.name]);
    }
  }
  return all;
}

}  // namespace culab::config
