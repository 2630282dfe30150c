// Confirms or drops a worker's suspicion that a variant only remembers its answer.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// A variant whose later runs ignore the inputs may just work on a copy that the set-up made. So a
/// fresh process makes its first run on made-up inputs, and the suspicion stands if that reads
/// them.
std::vector<Evidence> confirm_suspicions(Bench& bench);

}  // namespace culab
