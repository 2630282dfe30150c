// How a config names a kind of subject, such as a plugin. subject/kinds.cpp lists the kinds.
#pragma once

#include <filesystem>

#include "config/read.hpp"
#include "config/source.hpp"
#include "model/plan.hpp"

namespace culab::config {

/// What a kind is given to read.
struct SubjectNode {
  const Node& value;  // Of its key.
  const Section& experiment;
  const std::vector<Entry>& overrides;  // From --set.
  const Source& source;
  Mistakes& mistakes;
};

struct SubjectKind {
  std::string key;   // "program"
  Strings own_keys;  // Those of an experiment that only this kind takes.

  /// Whether it is what a command line names, which may give it arguments after --.
  std::function<bool(const std::filesystem::path&, bool has_arguments)> is_named_by;

  /// Sets the step's subject, and the experiment's description of it. Throws a Mistake.
  std::function<void(const SubjectNode&, Step&)> read;
};

using SubjectKinds = std::vector<SubjectKind>;

}  // namespace culab::config
