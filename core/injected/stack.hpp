// Tells the runner where in the program a thread is.
#pragma once

#include "trace/events.hpp"

namespace culab::injected {

/// Takes no memory, so a signal handler may use it.
event::TextId send_stack();

struct Visit {
  event::TextId stack = 0;
  std::uint64_t earlier = 0;  // Times that this thread came the same way before.
};

/// Unwinding takes microseconds, so each way here is unwound only once. `kind` tells apart callers
/// that may share a frame.
Visit visit(std::uint32_t kind);

}  // namespace culab::injected
