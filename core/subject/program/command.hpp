// A program's command line, environment and input, with one case's values in them.
#pragma once

#include "subject/program/input.hpp"
#include "subject/program/task.hpp"

namespace culab {

os::Command command_for(const ProgramTask& task, const Executable& executable);
StandardInput input_for(const ProgramTask& task);

}  // namespace culab
