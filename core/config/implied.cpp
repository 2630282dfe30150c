// The config that a command line stands for when it names a subject, such as a program.

#include "config/config.hpp"

namespace culab::config {
namespace {

Node scalar(const std::string& text) {
  return {.kind = Node::scalar, .text = text};
}

void add_key(Node& mapping, const std::string& key, const Node& value) {
  mapping.kind = Node::map;
  mapping.entries.push_back({key, 0, std::make_shared<Node>(value)});
}

}  // namespace

std::string implied_config(const std::string& key, const std::string& subject,
                           const Strings& words) {
  Node root, experiment, arguments{.kind = Node::list, .flow = true};
  add_key(experiment, key, scalar(subject));
  for (const std::string& argument : words)
    arguments.items.push_back(std::make_shared<Node>(scalar(argument)));
  if (!words.empty()) add_key(experiment, "args", arguments);
  add_key(root, "experiments", {.kind = Node::list, .items = {std::make_shared<Node>(experiment)}});
  return emit_yaml(root);
}

}  // namespace culab::config
