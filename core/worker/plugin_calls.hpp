// What a plugin can call: the functions behind culab_host in the C interface.
#pragma once

#include "worker/state.hpp"

namespace culab {

/// Runs one case through the plugin, and sends its results.
void run_job(WorkerState& worker, const Job& job);

}  // namespace culab
