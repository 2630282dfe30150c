// The usual troubles of CUDA under Windows' subsystem for Linux.
#pragma once

#include <vector>

#include "base/files.hpp"

namespace culab::cli {

struct Trouble {
  bool fatal;  // No kernel can run until it is mended.
  std::string text;
};

/// Empty on any other system. `root` holds proc/, dev/ and usr/, and `folder` is where the user
/// works.
std::vector<Trouble> find_wsl_troubles(const os::Path& root, const os::Path& folder);

}  // namespace culab::cli
