// The processes that descend from this one, which must be a subreaper so that none can leave.
#pragma once

namespace culab::fence {

void signal_descendants(int number);

/// Returns when all are dead and reaped.
void kill_descendants();

}  // namespace culab::fence
