// The check runs of a program that read the counters and hot lines of its longest kernels.
#pragma once

#include "subject/program/check_runs.hpp"

namespace culab {

/// Throws what a check run throws.
void explain_program(CheckRuns& checks, os::Command command, const ProgramTrace& trace,
                     double limit, Result& result);

}  // namespace culab
