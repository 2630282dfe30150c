#include "trace/graphs.hpp"

#include <set>

#include "trace/driver.hpp"

namespace culab {
namespace {

/// `list` is one of the driver's functions that give a count first, and then that many nodes.
std::vector<CUgraphNode> nodes_from(const auto& list) {
  std::size_t count = 0;
  require(list(nullptr, &count), "reading a graph");
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) require(list(nodes.data(), &count), "reading a graph");
  return nodes;
}

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  return nodes_from([&](CUgraphNode* nodes, std::size_t* count) {
    return DRIVER(cuGraphGetNodes)(graph, nodes, count);
  });
}

std::string symbol_of(const GraphKernel& kernel) {
  const auto ask = find_in_driver<CUresult(const char**, void*)>(
      kernel.params.func != nullptr ? "cuFuncGetName" : "cuKernelGetName");
  const char* name = "";
  if (ask != nullptr) ask(&name, kernel.handle());
  return name;
}

}  // namespace

std::vector<GraphKernel> kernels_in(CUgraph graph) {
  std::vector<GraphKernel> kernels;
  for (CUgraphNode node : nodes_of(graph)) {
    CUgraphNodeType type{};
    CUDA_KERNEL_NODE_PARAMS params{};
    if (DRIVER(cuGraphNodeGetType)(node, &type) != CUDA_SUCCESS ||
        type != CU_GRAPH_NODE_TYPE_KERNEL ||
        DRIVER(cuGraphKernelNodeGetParams_v2)(node, &params) != CUDA_SUCCESS)
      continue;
    CUlaunchAttributeValue together{}, cluster{};
    DRIVER(cuGraphKernelNodeGetAttribute)(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &together);
    DRIVER(cuGraphKernelNodeGetAttribute)(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &cluster);
    const auto& [x, y, z] = cluster.clusterDim;
    kernels.push_back({node, params, "", {x, y, z}, together.cooperative != 0});
    kernels.back().symbol = symbol_of(kernels.back());
  }
  return kernels;
}

void run_up_to(CUgraph graph, CUgraphNode node) {
  // This form is in every driver, whichever the header names.
  const auto get_dependencies = find_in_driver<CUresult(CUgraphNode, CUgraphNode*, std::size_t*)>(
      "cuGraphNodeGetDependencies");
  std::set<CUgraphNode> needed;
  for (std::vector<CUgraphNode> open{node}; !open.empty();) {
    CUgraphNode last = open.back();
    open.pop_back();
    for (CUgraphNode earlier : nodes_from([&](CUgraphNode* nodes, std::size_t* count) {
           return get_dependencies(last, nodes, count);
         })) {
      if (needed.insert(earlier).second) open.push_back(earlier);
    }
  }
  for (CUgraphNode other : nodes_of(graph)) {
    if (!needed.contains(other))
      require(DRIVER(cuGraphDestroyNode)(other),
              "removing the nodes of its graph that it does not depend on");
  }
  require(DRIVER(cuCtxSynchronize)(), "waiting for the work before the kernel");
  if (needed.empty()) return;
  CUgraphExec start = nullptr;
  require(DRIVER(cuGraphInstantiateWithFlags)(&start, graph, 0), "running the start of its graph");
  require(DRIVER(cuGraphLaunch)(start, nullptr), "running the start of its graph");
}

void launch_alone(const GraphKernel& kernel) {
  std::vector<CUlaunchAttribute> attributes;
  if (const auto [x, y, z] = kernel.cluster; x * y * z > 1)
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {x, y, z}}});
  if (kernel.cooperative)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  const CUDA_KERNEL_NODE_PARAMS& given = kernel.params;
  const CUlaunchConfig config{given.gridDimX,       given.gridDimY,
                              given.gridDimZ,       given.blockDimX,
                              given.blockDimY,      given.blockDimZ,
                              given.sharedMemBytes, nullptr,
                              attributes.data(),    static_cast<unsigned>(attributes.size())};
  DRIVER(cuLaunchKernelEx)(&config, static_cast<CUfunction>(kernel.handle()), given.kernelParams,
                           given.extra);
}

}  // namespace culab
