// --source, -D and -I, which stand for the 'build' of a source that the command line names.
#pragma once

#include "cli/commands.hpp"

namespace culab::cli {

/// Those of -D and -I, as both nvcc and culab take them.
Strings compiler_flags(const Options& options);

/// Throws UsageError if any is given for something that culab does not compile, or cannot be used.
void check_build_flags(const Options& options, bool is_config);

}  // namespace culab::cli
