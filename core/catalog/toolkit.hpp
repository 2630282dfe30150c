#pragma once

#include <optional>

#include "os/files.hpp"

namespace culab {

/// A program of the CUDA Toolkit: on PATH, under CUDA_HOME, or in /usr/local/cuda.
std::optional<os::Path> find_cuda_tool(const std::string& name);

/// The one that CULAB_SANITIZER names, if it is set.
std::optional<os::Path> find_sanitizer();

}  // namespace culab
