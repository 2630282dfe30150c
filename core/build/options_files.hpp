// The files from which nvcc, or a tool that it runs, takes more flags.
#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

/// Those that `-optf`, `--options-file` or `@` names: in the command, in the flags that nvcc takes
/// from the environment, or in another such file. Paths start at `folder`.
Strings find_options_files(const Strings& command, const os::Path& folder);

}  // namespace culab
