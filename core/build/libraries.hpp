// The libraries of the CUDA Toolkit that a program's headers call for.
#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

/// Those that the sources include the header of, and OpenMP, so that a lone file links as it is.
Strings find_libraries(const std::vector<os::Path>& sources);

/// Says which package to install, if the compiler's words show that the toolkit of this nvcc lacks
/// a library. Otherwise empty.
std::string explain_missing_library(const std::string& printed, const os::Path& nvcc);

}  // namespace culab
