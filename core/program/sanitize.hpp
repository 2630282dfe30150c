// The runs of a program under compute-sanitizer.
#pragma once

#include "base/process.hpp"
#include "model/run.hpp"

namespace culab {

/// Adds the diagnoses that the trace calls for, and says what was left out. `seconds` is the time
/// of the undisturbed run.
void sanitize_program(const os::Command& command, double seconds, const Experiment& experiment,
                      Result& result);

}  // namespace culab
