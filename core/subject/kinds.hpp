// The kinds of subject that a config or a command line can name.
#pragma once

#include "subject/plugin/plugin_kind.hpp"

namespace culab {

/// A file on the command line goes to the first that knows it.
config::SubjectKinds subject_kinds(const FindPlugin& find_plugin);

}  // namespace culab
