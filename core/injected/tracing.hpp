// Starts CUPTI, and sends its records of what the GPU did or the counters of some kernels.
#pragma once

#include "trace/events.hpp"

namespace culab::injected {

/// Sends all that CUPTI has, unless this process is not traced.
void flush_records();

/// Waits for the current context, which is about to go and would take a fault with it.
void settle_before_reset(event::TextId stack);

/// These are false if the runner wants something else.
bool start_explaining();
bool start_capturing();
bool start_checks();

}  // namespace culab::injected
