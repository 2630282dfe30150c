// From a config's bytes to a plan.
#pragma once

#include "config/subject_kind.hpp"

namespace culab::config {

/// Throws a UsageError that lists every mistake. The plan's subjects have yet to be built.
Plan read_config(const Source& source, const SubjectKinds& kinds);

/// A subject as a command line names it.
struct NamedSubject {
  std::string key;  // That of its kind.
  std::string name;
  Strings arguments;
  std::string reference;   // Another such subject, or nothing.
  Strings sources, flags;  // For 'build'.
  Strings solutions;       // Of a problem.
};

/// The config that such a command line stands for.
std::string implied_config(const NamedSubject& subject);

}  // namespace culab::config
