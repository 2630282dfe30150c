// The command that shows a trigger.
#pragma once

#include "model/plan.hpp"

namespace culab {

/// For a shell. It measures the one case that the trigger makes of `measured`.
std::string command_for(const Trigger& trigger, const Params& measured, const Strings& invocation,
                        const Experiment& experiment, const Sweep& sweep);

}  // namespace culab
