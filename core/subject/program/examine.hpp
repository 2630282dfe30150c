// Takes one program, in one case, through its check runs and its real runs to a result.
#pragma once

#include "subject/program/real_runs.hpp"

namespace culab {

struct Examined {
  Result result;
  WholeOutput output;  // Empty in the foreground, where it has passed through.
};

/// After an interruption it gives what had finished, or throws Interrupted if nothing had.
Examined examine_program(const ProgramTask& task);

}  // namespace culab
