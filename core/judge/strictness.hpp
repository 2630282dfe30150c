// What --strict asks beyond the absence of failures.
#pragma once

#include "model/run.hpp"

namespace culab {

/// The first thing that was asked for and not checked, or the first warning that is neither
/// accepted nor expected, as a sentence. Empty if there is none. The run must have been analysed.
std::string why_not_strictly_passed(const Run& run);

}  // namespace culab
