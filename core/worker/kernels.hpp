// The worker's own kernels.
#pragma once

#include <cuda_runtime_api.h>

#include "base/text.hpp"

namespace culab {

/// In pinned memory, shared with the gate kernel.
struct GateFlags {
  volatile int open;
  volatile int gave_up;
};

/// Holds the stream until the host opens the gate, so that all of a run is queued before any of it
/// starts. It gives up after `patience` seconds, for a body that waits for the GPU or overfills its
/// queue.
cudaError_t launch_gate(GateFlags* flags, double patience, cudaStream_t stream);
cudaError_t launch_end_mark(cudaStream_t stream);
cudaError_t launch_empty(cudaStream_t stream);
cudaError_t launch_spin(long long clocks, cudaStream_t stream);

/// Passes the data through L2, which leaves it full of lines that need no writing back.
cudaError_t launch_read_all(const void* zeros, std::size_t bytes, cudaStream_t stream);

/// Leaves the byte all over the shared memory of every multiprocessor, for the next kernel to find.
cudaError_t launch_fill_shared(unsigned char byte, cudaStream_t stream);

Strings worker_architectures();

}  // namespace culab
