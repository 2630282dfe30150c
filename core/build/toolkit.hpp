// Finds the programs and libraries of the CUDA Toolkit, and tells its files from the user's.
#pragma once

#include <optional>

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

/// A program of the CUDA Toolkit: under CUDA_HOME, on PATH, or in /usr/local/cuda. The last goes
/// before a distribution's own in /usr/bin, which is older as a rule.
std::optional<os::Path> find_cuda_tool(const std::string& name);

/// The one that CULAB_SANITIZER names, if it is set.
std::optional<os::Path> find_sanitizer();

/// Whether it is a header of the toolkit, the system or culab's SDK, and so not the user's own.
bool is_foreign_file(const os::Path& file);

/// The libraries whose headers the sources include, and OpenMP, so that a lone file links as it is.
Strings find_libraries(const std::vector<os::Path>& sources);

/// Says which package to install, if the compiler's words show that the toolkit of this nvcc lacks
/// a library. Otherwise empty.
std::string explain_missing_library(const std::string& printed, const os::Path& nvcc);

/// A line for each function or field that the compiler misses because CUDA 13 removed it.
std::string explain_removed_names(const std::string& printed);

}  // namespace culab
