// The kernels of a graph, which are launched without a call of their own.
#pragma once

#include "capture/launch.hpp"

namespace culab::injected {

struct GraphKernel {
  CUgraphNode node = nullptr;
  void* handle = nullptr;  // Of its function.
  void **pointers = nullptr, **extra = nullptr;
  capture::Launch launch;  // Without its arguments and memory.
};

std::vector<GraphKernel> kernels_in(CUgraph graph);

/// Runs all that the node depends on, and nothing else. That spoils the graph.
void run_up_to(CUgraph graph, CUgraphNode node);

}  // namespace culab::injected
