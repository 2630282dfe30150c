// Finds the programs of the CUDA Toolkit.
#pragma once

#include <optional>

#include "base/files.hpp"

namespace culab {

/// A program of the CUDA Toolkit: under CUDA_HOME, on PATH, or in /usr/local/cuda. The last goes
/// before a distribution's own in /usr/bin, which is older as a rule.
std::optional<os::Path> find_cuda_tool(const std::string& name);

/// The one that CULAB_SANITIZER names, if it is set.
std::optional<os::Path> find_sanitizer();

}  // namespace culab
