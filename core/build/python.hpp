// The user's Python, and the plugins that are written in it.
#pragma once

#include <optional>

#include "base/files.hpp"
#include "model/plugin.hpp"

namespace culab {

/// The one that CULAB_PYTHON names, or else python3 on PATH, which is the active environment's.
std::optional<os::Path> find_python();

/// The same, or else a UsageError.
os::Path require_python();

/// Has a worker load the file. Throws UsageError with the user's line if that fails.
Plugin describe_python(const os::Path& file, const Strings& arguments);

}  // namespace culab
