// Tells the libraries that were installed from those that the user built.
#pragma once

#include "base/files.hpp"

namespace culab {

/// Whether it belongs to the system, NVIDIA, culab, conda or a Python package.
bool is_installed(const os::Path& library);

/// Whether Python code calls C through it: an extension module, or the library behind ctypes.
bool is_python_extension(const os::Path& library);

}  // namespace culab
