// Tells from a Python program's imports whether its author may have written kernels.
#pragma once

#include "base/files.hpp"

namespace culab {

/// Whether it imports Triton or the like, itself or through the modules beside it.
bool may_define_kernels(const os::Path& script);

}  // namespace culab
