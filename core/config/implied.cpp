#include "config/implied.hpp"

#include "config/node.hpp"

namespace culab::config {
namespace {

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

}  // namespace

std::string config_for_plugin(const std::string& name_or_path) {
  Node experiment;
  add_key(experiment, "plugin", scalar(name_or_path));
  return config_of(experiment);
}

std::string config_for_program(const std::string& file, const Strings& words) {
  Node experiment, arguments{.kind = Node::list, .flow = true};
  add_key(experiment, "program", scalar(file));
  for (const std::string& argument : words)
    arguments.items.push_back(std::make_shared<Node>(scalar(argument)));
  if (!words.empty()) add_key(experiment, "args", arguments);
  return config_of(experiment);
}

}  // namespace culab::config
