// Looks through a kernel's arguments for pointers that the GPU cannot follow.
#pragma once

#include <cuda.h>

namespace culab::injected {

/// The first argument of a launch, from 1, that is or holds an address in host memory that CUDA
/// does not know. 0 if there is none, or if the driver is older than 12.4 and cannot say.
int find_host_argument(CUfunction kernel, void** arguments);

}  // namespace culab::injected
