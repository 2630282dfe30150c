// Turns the compilers' warnings into findings.
#pragma once

#include <vector>

#include "base/files.hpp"
#include "model/finding.hpp"

namespace culab {

/// From what nvcc and the host's compiler printed in that folder; only those in the user's files.
std::vector<Finding> read_compiler_warnings(const std::string& printed, const os::Path& folder);

}  // namespace culab
