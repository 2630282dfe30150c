// Measures variants, in as many processes as the job's repeats, since one hides the spread between
// them.
#pragma once

#include "execute/executor.hpp"

namespace culab {

/// A variant is not repeated once it has failed. Otherwise its time and metrics are those of all
/// its processes together.
Outcome measure(Executor& executor, Job job);

}  // namespace culab
