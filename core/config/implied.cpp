// The config that a command line stands for when it names a subject, such as a program.

#include <filesystem>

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

void add_words(Node& mapping, const std::string& key, const Strings& words) {
  Node list{.kind = Node::list, .flow = true};
  for (const std::string& word : words) list.items.push_back(std::make_shared<Node>(scalar(word)));
  if (!words.empty()) add_key(mapping, key, list);
}

}  // namespace

std::string implied_config(const NamedSubject& subject) {
  Node root, experiment, build;
  if (subject.reference.empty()) {
    add_key(experiment, subject.key, scalar(subject.name));
  } else {
    add_key(experiment, "name", scalar(std::filesystem::path(subject.name).stem()));
    add_words(experiment, subject.key, {subject.reference, subject.name});
    add_key(experiment, "reference", scalar(subject.reference));
  }
  add_words(experiment, "solutions", subject.solutions);
  add_words(experiment, "args", subject.arguments);
  add_words(build, "sources", subject.sources);
  add_words(build, "flags", subject.flags);
  if (!build.entries.empty()) add_key(experiment, "build", build);
  add_key(root, "experiments", {.kind = Node::list, .items = {std::make_shared<Node>(experiment)}});
  return emit_yaml(root);
}

}  // namespace culab::config
