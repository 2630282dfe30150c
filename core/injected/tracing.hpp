// Starts CUPTI, and sends its records of what the GPU did.
#pragma once

#include "trace/events.hpp"

namespace culab::injected {

/// Sends all that CUPTI has, unless this process is not traced.
void flush_records();

/// Waits for the current context, which is about to go and would take a fault with it.
void settle_before_reset(event::TextId stack);

}  // namespace culab::injected
