// Reads the counters or the hot lines of the kernels that the runner names, in place of tracing.
#pragma once

namespace culab::injected {

/// False if the runner wants a trace.
bool start_explaining();

}  // namespace culab::injected
