// The check runs of a program that read the counters and hot lines of its longest kernels.
#pragma once

#include "subject/program/check_runs.hpp"

namespace culab {

/// Gives the profiles, and a gap if some were not read. Throws what a check run throws.
Evidence explain_program(CheckRuns& checks, os::Command command, const ProgramTrace& trace,
                         double limit);

}  // namespace culab
