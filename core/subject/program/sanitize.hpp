// The check runs of a program under compute-sanitizer.
#pragma once

#include "subject/program/check_runs.hpp"
#include "subject/program/tracer.hpp"

namespace culab {

/// Adds the diagnoses that the traced check run calls for, and says what was left out. Throws what
/// a check run throws; the passes that had not ended then vouch for nothing.
void sanitize_program(CheckRuns& checks, const os::Command& command, const Tracing& traced,
                      const Experiment& experiment, Result& result);

}  // namespace culab
