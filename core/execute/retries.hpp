// Gets a row for every variant of a job, whatever the code does to its processes, and blames only
// the variant that is at fault.
#pragma once

#include "execute/executor.hpp"

namespace culab {

/// One try. If the process was lost, those that are to blame for it get their rows too.
Attempt run_once(Executor& executor, const Job& job);

/// Tries until every variant has a row or is deferred.
Outcome run_to_end(Executor& executor, Job job);

}  // namespace culab
