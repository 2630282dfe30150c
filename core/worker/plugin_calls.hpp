// The host's side of the C interface.
#pragma once

#include "worker/state.hpp"

namespace culab {

/// Runs one case through the plugin, and sends its results.
void run_job(Bench& bench, const Job& job);

}  // namespace culab
