#include <yaml-cpp/emitter.h>

#include "base/text.hpp"
#include "config/node.hpp"
#include "config/read.hpp"

namespace culab::config {
namespace {

/// The emitter's '|' reads back the same only for plain lines that end in one line break.
bool suits_block(const std::string& text) {
  return text.ends_with('\n') && text == trimmed(text) + '\n' && text == printable(text);
}

/// Unless told to quote, the emitter writes a CR as it is.
void emit_text(YAML::Emitter& out, const std::string& text) {
  if (contains(text, "\r")) out << YAML::DoubleQuoted;
  out << text;
}

/// Quotes matter only in a program's experiment, since a plugin's parameters have types.
void emit(YAML::Emitter& out, const Node& node, bool in_flow, bool in_program) {
  in_flow |= node.flow;
  in_program |= find_named(node.entries, "program") != nullptr;
  if (node.flow) out << YAML::Flow;
  switch (node.kind) {
    case Node::empty: out << YAML::Null; break;
    case Node::scalar:
      if (!in_flow && suits_block(node.text)) {
        out << YAML::Literal << trimmed(node.text);
      } else {
        if (in_program && quotes_matter(node)) out << YAML::DoubleQuoted;
        emit_text(out, node.text);
      }
      break;
    case Node::list:
      out << YAML::BeginSeq;
      for (const NodePointer& item : node.items) emit(out, *item, in_flow, in_program);
      out << YAML::EndSeq;
      break;
    case Node::map:
      out << YAML::BeginMap;
      for (const Entry& entry : node.entries) {
        emit_text(out << YAML::Key, entry.name);
        emit(out << YAML::Value, *entry.value, in_flow, in_program);
      }
      out << YAML::EndMap;
  }
}

}  // namespace

std::string emit_yaml(const Node& root) {
  YAML::Emitter out;
  emit(out, root, false, false);
  return std::string(out.c_str()) + '\n';
}

}  // namespace culab::config
