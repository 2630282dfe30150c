#include "trace/launches.hpp"

#include <cupti.h>
#include <cupti_pcsampling.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <utility>

#include "trace/cupti.hpp"
#include "trace/driver.hpp"
#include "trace/graphs.hpp"

namespace culab {
namespace {

constexpr CUpti_CallbackId launch_calls[]{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz};

constexpr CUpti_CallbackId graph_launches[]{CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
                                            CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};
constexpr CUpti_CallbackId graph_changes[]{
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
    CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2,
    CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2,
    CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemcpyNodeSetParams,
    CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemsetNodeSetParams,
    CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled};

struct State {
  std::recursive_mutex mutex;
  LaunchHooks hooks;
  std::map<CUgraphExec, CUgraph> graphs;  // Our copy of each.

  std::mutex code_mutex;
  std::map<std::uint64_t, std::string> code;
};

thread_local bool is_helper = false, is_in_chosen_launch = false;

/// Never destroyed, since destructors may launch.
State& state() {
  static auto& one = *new State;
  return one;
}

KernelLaunch launch_of(CUfunction function, const char* symbol, const auto& shape) {
  return {function,
          symbol != nullptr ? symbol : "",
          1.0 * shape.gridDimX * shape.gridDimY * shape.gridDimZ,
          {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
          {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
          shape.sharedMemBytes};
}

/// Nothing for one that is only captured in a graph.
std::optional<KernelLaunch> read_launch(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  KernelLaunch launch;
  CUstream stream = nullptr;
  const auto take = [&](CUfunction function, const auto& shape) {
    launch = launch_of(function, data.symbolName, shape);
    stream = shape.hStream;
  };
  if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto& given = *static_cast<const cuLaunchKernelEx_params*>(data.functionParams);
    take(given.f, *given.config);
  } else {  // The others begin alike.
    const auto& given = *static_cast<const cuLaunchKernel_params*>(data.functionParams);
    take(given.f, given);
  }
  if (stream == nullptr && std::string_view(data.functionName).ends_with("_ptsz"))
    stream = CU_STREAM_PER_THREAD;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream != nullptr) DRIVER(cuStreamIsCapturing)(stream, &capture);
  return capture == CU_STREAM_CAPTURE_STATUS_NONE ? std::optional(launch) : std::nullopt;
}

void keep_code(const CUpti_ResourceData& resource) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  CUpti_GetCubinCrcParams sum{CUpti_GetCubinCrcParamsSize, module.cubinSize, module.pCubin};
  const std::lock_guard lock(state().code_mutex);
  if (CUPTI(cuptiGetCubinCrc)(&sum) == CUPTI_SUCCESS)
    state().code.try_emplace(std::uint64_t{sum.cubinCrc}, module.pCubin, module.cubinSize);
}

/// The parameters of all of these calls begin with the instance, or a pointer to it, and the graph.
void note_graph(std::string_view function, const CUpti_CallbackData& call) {
  if (*static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) return;
  const auto& given = *static_cast<const cuGraphInstantiateWithFlags_params*>(call.functionParams);
  CUgraph& copy = state().graphs[function.starts_with("cuGraphInstantiate")
                                     ? *given.phGraphExec
                                     : reinterpret_cast<CUgraphExec>(given.phGraphExec)];
  if (copy != nullptr) DRIVER(cuGraphDestroy)(std::exchange(copy, nullptr));
  // After a change to one of its nodes, the instance is like no graph that could be copied.
  if (function.find("NodeSet") == std::string_view::npos) DRIVER(cuGraphClone)(&copy, given.hGraph);
}

/// CUPTI does not see what a thread does inside a callback, so a helper does the work.
void offer_kernels_in(CUgraph graph) {
  const LaunchHooks& hooks = state().hooks;
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent)(&context);
  std::jthread([&] {
    is_helper = true;
    DRIVER(cuCtxSetCurrent)(context);
    try {
      for (const GraphKernel& kernel : kernels_in(graph)) {
        KernelLaunch launch = launch_of(static_cast<CUfunction>(kernel.handle()),
                                        kernel.symbol.c_str(), kernel.params);
        launch.in_graph = true;
        if (!hooks.choose(launch)) continue;
        CUgraph start = nullptr;
        CUgraphNode node = nullptr;
        require(DRIVER(cuGraphClone)(&start, graph), "copying a graph");
        require(DRIVER(cuGraphNodeFindInClone)(&node, kernel.node, start), "copying a graph");
        run_up_to(start, node);
        hooks.before(launch);
        launch_alone(kernel);
        hooks.after(launch);
        DRIVER(cuGraphDestroy)(start);
      }
    } catch (const std::runtime_error&) {
      return;  // Whoever chose the kernel will miss it, and say so.
    }
  }).join();
}

void on_launch(const KernelLaunch& launch, bool entering) {
  const LaunchHooks& hooks = state().hooks;
  if (entering) is_in_chosen_launch = hooks.choose && hooks.choose(launch);
  const auto& hook = entering ? hooks.before : hooks.after;
  if (hook && (is_in_chosen_launch || !hooks.choose)) hook(launch);
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return keep_code(*static_cast<const CUpti_ResourceData*>(data));
  if (is_helper) return;
  const std::lock_guard lock(state().mutex);
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  if (std::ranges::count(graph_changes, id) > 0) {
    if (!entering) note_graph(call.functionName, call);
  } else if (std::ranges::count(graph_launches, id) > 0) {
    CUgraph graph =
        state().graphs[static_cast<const cuGraphLaunch_params*>(call.functionParams)->hGraph];
    if (entering && graph != nullptr && state().hooks.choose) offer_kernels_in(graph);
  } else if (const auto launch = read_launch(id, call)) {
    on_launch(*launch, entering);
  }
}

/// 0 if the driver does not say. The runtime hands the driver either of two kinds of handle.
int attribute_of(const KernelLaunch& launch, CUfunction_attribute attribute) {
  int value = 0;
  CUdevice device = 0;
  DRIVER(cuCtxGetDevice)(&device);
  if (DRIVER(cuFuncGetAttribute)(&value, attribute, launch.function) != CUDA_SUCCESS)
    DRIVER(cuKernelGetAttribute)(&value, attribute, reinterpret_cast<CUkernel>(launch.function),
                                 device);
  return value;
}

CUpti_SubscriberHandle subscriber() {
  static CUpti_SubscriberHandle handle = nullptr;
  if (handle == nullptr) require(CUPTI(cuptiSubscribe)(&handle, on_callback, nullptr));
  return handle;
}

void enable_calls(std::span<const CUpti_CallbackId> calls, bool on) {
  for (const CUpti_CallbackId id : calls)
    require(CUPTI(cuptiEnableCallback)(on ? 1 : 0, subscriber(), CUPTI_CB_DOMAIN_DRIVER_API, id));
}

}  // namespace

void hook_launches(LaunchHooks hooks) {
  enable_calls(launch_calls, hooks.before || hooks.after);
  enable_calls(graph_launches, hooks.choose != nullptr);
  const std::lock_guard lock(state().mutex);
  state().hooks = std::move(hooks);
}

void keep_loaded_code() {
  require(CUPTI(cuptiEnableCallback)(1, subscriber(), CUPTI_CB_DOMAIN_RESOURCE,
                                     CUPTI_CBID_RESOURCE_MODULE_LOADED));
}

void follow_graphs() {
  enable_calls(graph_changes, true);
}

std::string_view loaded_code(std::uint64_t checksum) {
  const std::lock_guard lock(state().code_mutex);
  return state().code[checksum];
}

int local_bytes_of(const KernelLaunch& launch) {
  return attribute_of(launch, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
}

Record record_of(const KernelLaunch& launch) {
  Record record{.registers = attribute_of(launch, CU_FUNC_ATTRIBUTE_NUM_REGS),
                .shared_bytes = attribute_of(launch, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) +
                                static_cast<int>(launch.dynamic_shared_bytes),
                .local_bytes = local_bytes_of(launch)};
  std::ranges::copy(launch.grid, record.grid);
  std::ranges::copy(launch.block, record.block);
  return record;
}

void wait_for_context() {
  DRIVER(cuCtxSynchronize)();
}

}  // namespace culab
