// Reads the compilers' warnings, with their lines.
#pragma once

#include <vector>

#include "base/files.hpp"
#include "model/observed.hpp"

namespace culab {

/// From what nvcc and the host's compiler printed in that folder; only those in the user's files.
std::vector<CompilerWarning> read_compiler_warnings(const std::string& printed,
                                                    const os::Path& folder);

}  // namespace culab
