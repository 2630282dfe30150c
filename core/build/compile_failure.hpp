// Says why a source did not compile.
#pragma once

#include "base/files.hpp"

namespace culab {

/// The compiler's words, after the cause if that is one which they do not make plain.
std::string explain_failure(const os::Path& source, const std::string& printed,
                            const os::Path& nvcc);

}  // namespace culab
