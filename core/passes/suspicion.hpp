// Confirms or drops a worker's suspicion that a variant only remembers its answer.
#pragma once

#include "execute/supervisor.hpp"

namespace culab {

/// A variant whose later runs ignore the inputs may just work on a copy that the set-up made. So a
/// fresh process makes its first run on made-up inputs, and the suspicion stands if that reads
/// them.
void confirm_suspicion(Supervisor& supervisor, const Step& step, const Job& job, Result& result);

}  // namespace culab
