// The files that an experiment's parameters name.

#include <algorithm>

#include "config/keys.hpp"

namespace culab::config {
namespace {

/// 0, which is the command line, if the text is nowhere in the node.
int line_of(const std::string& text, const Node& node) {
  if (node.kind == Node::scalar) return node.text == text ? node.line : 0;
  int line = 0;
  for (const NodePointer& item : node.items) line = std::max(line, line_of(text, *item));
  for (const Entry& entry : node.entries) line = std::max(line, line_of(text, *entry.value));
  return line;
}

Strings values_of(const std::string& name, const Step& step) {
  Strings values;
  if (const Axis* axis = find_named(step.sweep.axes, name)) {
    while (values.size() < static_cast<std::size_t>(axis->count))
      values.push_back(plain_value(axis->at(values.size())));
  }
  for (const Params& row : step.sweep.rows) {
    if (const Param* param = find_named(row, name)) values.push_back(plain_value(param->value));
  }
  return values;
}

}  // namespace

void find_files(const Node& experiment, const FindFile& find_file, Step& step, Mistakes& mistakes) {
  for (const ParamInfo& param : step.experiment.subject.params) {
    if (param.text != TextKind::file) continue;
    for (const std::string& name : values_of(param.name, step)) {
      if (name.empty() || !step.files.try_emplace(name).second) continue;
      try {
        const DataFile file = find_file(name);
        step.files[name] = file.path;
        step.experiment.files[name] = file.digest;
      } catch (const UsageError& error) {
        mistakes.add(line_of(name, experiment), error.what());
      }
    }
  }
}

}  // namespace culab::config
