// Runs one program in one case. A job that measures is a real run, and a pass's job is a check run.
#pragma once

#include "execute/executor.hpp"
#include "subject/program/task.hpp"

namespace culab {

/// Once anything has run, an interruption ends in a row that tells what had finished.
std::unique_ptr<Executor> program_executor(const ProgramTask& task);

}  // namespace culab
