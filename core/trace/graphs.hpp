// The kernels of a graph, which are launched without a call of their own.
#pragma once

#include <cuda.h>

#include <array>
#include <string>
#include <vector>

namespace culab {

struct GraphKernel {
  CUgraphNode node = nullptr;
  CUDA_KERNEL_NODE_PARAMS params{};
  std::string symbol;
  std::array<unsigned, 3> cluster{};
  bool cooperative = false;

  /// Of its function.
  [[nodiscard]] void* handle() const {
    return params.func != nullptr ? static_cast<void*>(params.func) : params.kern;
  }
};

std::vector<GraphKernel> kernels_in(CUgraph graph);

/// Runs all that the node depends on, and nothing else. That spoils the graph.
void run_up_to(CUgraph graph, CUgraphNode node);

/// As an ordinary launch. One that fails is not counted by CUPTI, which is how that shows.
void launch_alone(const GraphKernel& kernel);

}  // namespace culab
