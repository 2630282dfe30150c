// Finds the programs of an experiment, and compiles those that are sources.
#pragma once

#include "build/catalog.hpp"
#include "model/plan.hpp"

namespace culab {

/// Whether the file is a program, and not a plugin or a config.
bool is_program(const os::Path& path);

/// Gives the step's program its executables, and the experiment its build. Paths start at `folder`.
/// Throws UsageError if a file is missing, or compiles with none of its sets of definitions.
void build_programs(Step& step, const os::Path& folder, Catalog& catalog);

}  // namespace culab
