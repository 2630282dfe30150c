// From a config's bytes to a plan.
#pragma once

#include "config/subject_kind.hpp"

namespace culab::config {

/// Throws a UsageError that lists every mistake. The plan's subjects have yet to be built.
Plan read_config(const Source& source, const SubjectKinds& kinds);

/// The config that a command line stands for when it names a subject. `key` is that of the
/// subject's kind, and `words` are its arguments.
std::string implied_config(const std::string& key, const std::string& subject,
                           const Strings& words);

}  // namespace culab::config
