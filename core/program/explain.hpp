// The runs of a program that read the counters and hot lines of its longest kernels.
#pragma once

#include "base/process.hpp"
#include "model/result.hpp"

namespace culab {

/// The result must have a trace.
void explain_program(os::Command command, double limit, Result& result);

}  // namespace culab
