// From a config's bytes to a plan.
#pragma once

#include "config/subject_kind.hpp"

namespace culab::config {

/// Throws a UsageError that lists every mistake. The plan's subjects have yet to be built.
Plan read_config(const Source& source, const SubjectKinds& kinds);

}  // namespace culab::config
