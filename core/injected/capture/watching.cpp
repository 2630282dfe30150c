// Follows a program up to the launch that is to be captured. The program goes no further.

#include <cupti.h>
#include <unistd.h>

#include <fstream>
#include <mutex>
#include <set>
#include <span>

#include "capture/order.hpp"
#include "capture/symbols.hpp"
#include "injected/calls.hpp"
#include "injected/capture/saving.hpp"
#include "injected/checks/check.hpp"
#include "injected/tracing.hpp"
#include "trace/actions.hpp"
#include "trace/cupti.hpp"
#include "trace/driver.hpp"
#include "trace/graphs.hpp"

namespace culab::injected {
namespace {

std::uint64_t number_in(const char* variable) {
  return std::strtoull(std::getenv(variable), nullptr, 10);
}

capture::Shape shape_of(const auto& given) {
  return {{given.gridDimX, given.gridDimY, given.gridDimZ},
          {given.blockDimX, given.blockDimY, given.blockDimZ},
          given.sharedMemBytes};
}

/// A pointer to the end of one allocation, such as `first + n`, would be taken for the start of the
/// next if that lay there. A callback cannot change a call, but it can replace the call's result.
void leave_room_after(const DriverCall& call) {
  constexpr std::uint64_t alignment = 256;
  if (!call.is("cuMemAlloc", "cuMemAllocManaged")) return;
  auto* address = reinterpret_cast<CUdeviceptr*>(call.word(0));
  const std::uint64_t bytes = call.word(1);
  if (bytes == 0 || bytes % alignment != 0) return;
  const auto allocate = [&](std::uint64_t count) {
    return call.is("cuMemAlloc") ? DRIVER(cuMemAlloc_v2)(address, count)
                                 : DRIVER(cuMemAllocManaged)(address, count, call.word(2));
  };
  require(DRIVER(cuMemFree_v2)(*address),
          "culab added padding after one of the program's allocations");
  if (allocate(bytes + 1) != CUDA_SUCCESS)
    require(allocate(bytes), "culab added padding after one of the program's allocations");
}

/// A copy of what was instantiated.
struct KnownGraph {
  CUgraph copy = nullptr;
  std::vector<GraphKernel> kernels;
  const char* obstacle = nullptr;
};

class Capturer {
 public:
  void on_call(const CUpti_CallbackData& call);
  [[noreturn]] void give_up(const std::string& why) const;

  std::recursive_mutex mutex;
  Holdings holdings;

 private:
  void note_result(const DriverCall& call);
  void note_graph(CUgraphExec instance, CUgraph graph);
  bool is_chosen(const capture::Launch& launch);
  void on_launch(std::string_view function, const CUpti_CallbackData& call);
  void on_graph_launch(CUgraphExec instance);
  [[noreturn]] static void wait_for_end();

  std::filesystem::path folder_ = std::getenv(capture::folder_variable);
  std::string wanted_ = std::getenv(capture::kernel_variable);
  std::uint64_t launches_left_ = number_in(capture::number_variable),
                blocks_ = number_in(capture::blocks_variable);
  std::map<std::string, bool> is_wanted_;
  std::map<CUgraphExec, KnownGraph> graphs_;
};

/// The runner ends all of the program's processes once it sees the outcome.
void Capturer::wait_for_end() {
  while (true) ::pause();
}

void Capturer::give_up(const std::string& why) const {
  std::error_code ignored;
  // The disk may be full.
  for (std::size_t block = 0;
       std::filesystem::remove(folder_ / capture::before_file(block), ignored);)
    ++block;
  leave_file(folder_ / capture::problem_file, why);
  wait_for_end();
}

bool Capturer::is_chosen(const capture::Launch& launch) {
  const auto [known, is_new] = is_wanted_.try_emplace(launch.symbol);
  if (is_new) known->second = capture::is_named(launch.symbol, wanted_);
  if (is_new || known->second)
    std::ofstream(folder_ / capture::seen_file, std::ios::app) << launch.symbol << '\n';
  const auto [x, y, z] = launch.shape.grid;
  if (!known->second || (blocks_ != 0 && std::uint64_t{x} * y * z != blocks_) ||
      --launches_left_ > 0)
    return false;
  // Another of its processes may have come first.
  if (!std::filesystem::create_directory(folder_ / capture::claim_folder)) wait_for_end();
  return true;
}

void Capturer::on_launch(std::string_view function, const CUpti_CallbackData& call) {
  capture::Launch launch{.symbol = call.symbolName != nullptr ? call.symbolName : ""};
  const auto read_shape = [&](const auto& given) {
    launch.shape = shape_of(given);
    return given.hStream;
  };
  const auto take = [&](CUstream stream, CUfunction handle, void** pointers, void** extra) {
    const bool per_thread =
        stream == nullptr && std::string_view(call.functionName).ends_with("_ptsz");
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    DRIVER(cuStreamIsCapturing)(per_thread ? CU_STREAM_PER_THREAD : stream, &status);
    if (status != CU_STREAM_CAPTURE_STATUS_NONE || !is_chosen(launch)) return;
    CUfunction loaded = function_of(handle);
    launch.arguments = copy_arguments(loaded, pointers, extra);
    save_launch(launch, loaded, holdings, folder_);
    wait_for_end();
  };

  if (function == "cuLaunchKernelEx") {
    const auto& given = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
    for (const CUlaunchAttribute& attribute :
         std::span(given.config->attrs, given.config->numAttrs)) {
      const auto& [x, y, z] = attribute.value.clusterDim;
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) launch.cluster = {x, y, z};
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch.cooperative = attribute.value.cooperative != 0;
    }
    take(read_shape(*given.config), given.f, given.kernelParams, given.extra);
  } else if (function == "cuLaunchKernel") {
    const auto& given = *static_cast<const cuLaunchKernel_params*>(call.functionParams);
    take(read_shape(given), given.f, given.kernelParams, given.extra);
  } else {
    const auto& given = *static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
    launch.cooperative = true;
    take(read_shape(given), given.f, given.kernelParams, nullptr);
  }
}

void Capturer::note_graph(CUgraphExec instance, CUgraph graph) {
  KnownGraph& known = graphs_[instance];
  if (known.copy != nullptr) DRIVER(cuGraphDestroy)(known.copy);
  known = {};
  if (DRIVER(cuGraphClone)(&known.copy, graph) != CUDA_SUCCESS)
    known = {.obstacle =
                 "the kernel is in a CUDA graph that cannot be cloned, such as one with memory "
                 "allocation nodes"};
  known.kernels = kernels_in(known.obstacle == nullptr ? known.copy : graph);
}

void Capturer::on_graph_launch(CUgraphExec instance) {
  const KnownGraph& known = graphs_[instance];
  for (const GraphKernel& kernel : known.kernels) {
    const CUDA_KERNEL_NODE_PARAMS& given = kernel.params;
    capture::Launch launch{.symbol = kernel.symbol,
                           .shape = shape_of(given),
                           .cluster = kernel.cluster,
                           .cooperative = kernel.cooperative};
    if (!is_chosen(launch)) continue;
    if (known.obstacle != nullptr) give_up(known.obstacle);
    CUfunction loaded = function_of(kernel.handle());
    launch.arguments = copy_arguments(loaded, given.kernelParams, given.extra);
    run_up_to(known.copy, kernel.node);
    save_launch(launch, loaded, holdings, folder_);
    wait_for_end();
  }
}

/// Functions of one family begin with the same parameters.
void Capturer::note_result(const DriverCall& call) {
  const std::string_view function = call.function;
  auto& allocations = holdings.allocations;
  if (call.is("cuMemAllocPitch")) allocations[call.result(0)] = call.result(1) * call.word(3);
  if (call.is("cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocFromPoolAsync",
              "cuMemAllocHost", "cuMemHostAlloc") &&
      call.word(1) > 0)
    allocations[call.result(0)] = call.word(1);
  if (call.is("cuMemHostRegister")) allocations[call.word(0)] = call.word(1);
  if (call.is("cuMemFree", "cuMemFreeAsync", "cuMemFreeHost", "cuMemHostUnregister"))
    allocations.erase(call.word(0));
  if (call.is("cuMemMap")) {
    // One array may span pieces that were mapped one after the other.
    const auto before = std::ranges::find_if(
        allocations, [&](const auto& other) { return other.first + other.second == call.word(0); });
    (before != allocations.end() ? before->second : allocations[call.word(0)]) += call.word(1);
  }
  if (const auto after = allocations.upper_bound(call.word(0));
      call.is("cuMemUnmap") && after != allocations.begin()) {
    const auto [start, bytes] = *std::prev(after);
    allocations.erase(start);
    if (start < call.word(0)) allocations[start] = std::min(bytes, call.word(0) - start);
    if (const std::uint64_t end = call.word(0) + call.word(1); end < start + bytes)
      allocations[end] = start + bytes - end;
  }
  if (call.is("cuCtxDestroy", "cuDevicePrimaryCtxReset")) holdings = {};

  if (call.is("cuTexObjectCreate")) {
    const auto& given = *static_cast<const cuTexObjectCreate_params*>(call.data.functionParams);
    holdings.textures[call.result(0)] = {call.result(0), *given.pResDesc, *given.pTexDesc};
  }
  if (call.is("cuTexObjectDestroy")) holdings.textures.erase(call.word(0));
  if (function.starts_with("cuModuleLoad") && !holdings.cubins.empty())
    holdings.cubin_of[reinterpret_cast<CUmodule>(call.result(0))] = holdings.cubins.size() - 1;

  const auto instance = [](std::uint64_t handle) { return reinterpret_cast<CUgraphExec>(handle); };
  if (function.starts_with("cuGraphInstantiate"))
    note_graph(instance(call.result(0)), reinterpret_cast<CUgraph>(call.word(1)));
  if (call.is("cuGraphExecUpdate"))
    note_graph(instance(call.word(0)), reinterpret_cast<CUgraph>(call.word(1)));
  if ((function.starts_with("cuGraphExec") && function.find("Set") != function.npos) ||
      call.is("cuGraphNodeSetEnabled"))
    graphs_[instance(call.word(0))].obstacle =
        "the kernel is in a CUDA graph whose nodes were changed after it was instantiated";
}

void Capturer::on_call(const CUpti_CallbackData& call) {
  const std::string_view function = plain_function_name(call.functionName);
  if (call.callbackSite == CUPTI_API_EXIT) {
    const DriverCall ended{function, call};
    if (call.functionParams == nullptr || !ended.succeeded()) return;
    leave_room_after(ended);
    note_result(ended);
  } else if (function == "cuGraphLaunch") {
    on_graph_launch(reinterpret_cast<CUgraphExec>(word_of(call, 0)));
  } else if (function == "cuLaunchKernel" || function == "cuLaunchKernelEx" ||
             function == "cuLaunchCooperativeKernel") {
    on_launch(function, call);
  }
}

void on_capture_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                         const void* data) {
  Capturer& capturer = *static_cast<Capturer*>(user);
  const std::lock_guard lock(capturer.mutex);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
        static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
    capturer.holdings.cubins.emplace_back(module.pCubin, module.cubinSize);
    return;
  }
  if (OwnCalls::active()) return;
  const OwnCalls own;
  try {
    capturer.on_call(*static_cast<const CUpti_CallbackData*>(data));
  } catch (const std::exception& error) {
    capturer.give_up(error.what());
  }
}

}  // namespace

bool start_capturing() {
  if (std::getenv(capture::folder_variable) == nullptr) return false;
  static Capturer& capturer = *new Capturer;
  if (!open_cupti()) capturer.give_up(cupti_not_found);
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult status = CUPTI(cuptiSubscribe)(&subscriber, on_capture_callback, &capturer);
  if (status != CUPTI_SUCCESS) capturer.give_up(explain_refusal(status));
  CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                             CUPTI_CBID_RESOURCE_MODULE_LOADED);
  return true;
}

}  // namespace culab::injected
