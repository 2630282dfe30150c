// What a program is built and run with, as a subject. Each part has a file of its own.
#pragma once

#include "build/catalog.hpp"
#include "execute/executor.hpp"
#include "model/observed.hpp"
#include "subject/program/task.hpp"

namespace culab {

/// Gives the program its executables, the step its sources, and the experiment its build. Throws
/// UsageError if a file is missing, or compiles with none of its sets of definitions.
void build_programs(Program& program, Step& step, Catalog& catalog);

/// It compiles a candidate of a search, unless that has been done. Any thread may call it.
const Executable& executable_for(const ProgramTask& task);

/// From what nvcc and the host's compiler printed in that folder; only those in the user's files.
std::vector<CompilerWarning> read_compiler_warnings(const std::string& printed,
                                                    const os::Path& folder);

/// Once anything has run, an interruption ends in a row that tells what had finished.
std::unique_ptr<Executor> program_executor(const ProgramTask& task);

}  // namespace culab
