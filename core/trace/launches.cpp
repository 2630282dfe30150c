#include "trace/launches.hpp"

#include <cupti.h>
#include <cupti_pcsampling.h>

#include <map>
#include <mutex>
#include <optional>

#include "trace/cupti.hpp"
#include "trace/driver.hpp"

namespace culab {
namespace {

constexpr CUpti_CallbackId launch_calls[]{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz};

struct State {
  std::recursive_mutex mutex;
  LaunchHooks hooks;
  std::map<std::uint64_t, std::string> code;
};

/// Never destroyed, since destructors may launch.
State& state() {
  static auto& one = *new State;
  return one;
}

/// Nothing for one that is only captured in a graph.
std::optional<KernelLaunch> read_launch(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  KernelLaunch launch{.symbol = data.symbolName != nullptr ? data.symbolName : ""};
  CUstream stream = nullptr;
  const auto take = [&](CUfunction function, const auto& shape) {
    launch.function = function;
    launch.blocks = 1.0 * shape.gridDimX * shape.gridDimY * shape.gridDimZ;
    launch.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ};
    launch.block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ};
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
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream != nullptr) DRIVER(cuStreamIsCapturing)(stream, &capture);
  return capture == CU_STREAM_CAPTURE_STATUS_NONE ? std::optional(launch) : std::nullopt;
}

void keep_code(const CUpti_ResourceData& resource) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  CUpti_GetCubinCrcParams sum{CUpti_GetCubinCrcParamsSize, module.cubinSize, module.pCubin};
  if (CUPTI(cuptiGetCubinCrc)(&sum) == CUPTI_SUCCESS)
    state().code.try_emplace(std::uint64_t{sum.cubinCrc}, module.pCubin, module.cubinSize);
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  const std::lock_guard lock(state().mutex);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return keep_code(*static_cast<const CUpti_ResourceData*>(data));
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const auto& hook =
      call.callbackSite == CUPTI_API_ENTER ? state().hooks.before : state().hooks.after;
  if (!hook) return;
  if (const auto launch = read_launch(id, call)) hook(*launch);
}

CUpti_SubscriberHandle subscriber() {
  static CUpti_SubscriberHandle handle = nullptr;
  if (handle == nullptr) require(CUPTI(cuptiSubscribe)(&handle, on_callback, nullptr));
  return handle;
}

}  // namespace

void hook_launches(LaunchHooks hooks) {
  const bool any = hooks.before || hooks.after;
  for (const CUpti_CallbackId id : launch_calls)
    require(CUPTI(cuptiEnableCallback)(any ? 1 : 0, subscriber(), CUPTI_CB_DOMAIN_DRIVER_API, id));
  const std::lock_guard lock(state().mutex);
  state().hooks = std::move(hooks);
}

void keep_loaded_code() {
  require(CUPTI(cuptiEnableCallback)(1, subscriber(), CUPTI_CB_DOMAIN_RESOURCE,
                                     CUPTI_CBID_RESOURCE_MODULE_LOADED));
}

std::string_view loaded_code(std::uint64_t checksum) {
  const std::lock_guard lock(state().mutex);
  return state().code[checksum];
}

int local_bytes_of(const KernelLaunch& launch) {
  // The runtime hands the driver either of two kinds of handle.
  int bytes = 0;
  CUdevice device = 0;
  DRIVER(cuCtxGetDevice)(&device);
  const auto attribute = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  if (DRIVER(cuFuncGetAttribute)(&bytes, attribute, launch.function) != CUDA_SUCCESS)
    DRIVER(cuKernelGetAttribute)(&bytes, attribute, reinterpret_cast<CUkernel>(launch.function),
                                 device);
  return bytes;
}

void wait_for_context() {
  DRIVER(cuCtxSynchronize)();
}

}  // namespace culab
