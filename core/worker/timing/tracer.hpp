// What the GPU did and when, from CUPTI's activity records.
#pragma once

#include <string>

#include "worker/timing/records.hpp"

namespace culab {

/// Turns tracing on for the life of the process, which from then on is slower at many launches.
/// Gives the reason if it cannot.
const std::string& start_tracing();

/// Whether the host's calls to CUDA are traced too.
void trace_calls(bool on);

/// For `take_refused_shape`, without tracing.
void watch_launches();

/// What no card allows in a launch that was traced or watched since the last call; or nothing.
std::string take_refused_shape();

/// All that ended since the last call. The GPU must be idle.
Trace take_trace();

}  // namespace culab
