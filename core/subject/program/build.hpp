// Finds the programs of an experiment, and compiles those that are sources.
#pragma once

#include "build/catalog.hpp"
#include "model/plan.hpp"
#include "subject/program/program.hpp"

namespace culab {

/// Gives the program its executables, the step its sources, and the experiment its build. Throws
/// UsageError if a file is missing, or compiles with none of its sets of definitions.
void build_programs(Program& program, Step& step, Catalog& catalog);

}  // namespace culab
