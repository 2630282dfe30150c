// Finds the programs of the CUDA Toolkit, and tells its files from the user's.
#pragma once

#include <optional>

#include "base/files.hpp"

namespace culab {

/// A program of the CUDA Toolkit: under CUDA_HOME, on PATH, or in /usr/local/cuda. The last goes
/// before a distribution's own in /usr/bin, which is older as a rule.
std::optional<os::Path> find_cuda_tool(const std::string& name);

/// The one that CULAB_SANITIZER names, if it is set.
std::optional<os::Path> find_sanitizer();

/// Whether it is a header of the toolkit, the system or culab's SDK, and so not the user's own.
bool is_foreign_file(const os::Path& file);

}  // namespace culab
