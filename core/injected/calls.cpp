#include "injected/calls.hpp"

#include <cupti.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "injected/frozen.hpp"
#include "injected/log.hpp"
#include "injected/stack.hpp"
#include "injected/tracing.hpp"
#include "trace/actions.hpp"
#include "trace/cupti.hpp"
#include "trace/driver.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

using event::Action;

constexpr std::size_t most_functions = 1024;      // Of the runtime, and of the driver.
constexpr std::uint64_t least_of_note = 20'000;   // Nanoseconds, for a call that does nothing else.
constexpr std::uint64_t launches_to_inspect = 2;  // At each place.

struct Function {
  std::string_view name;
  Action action = Action::other;
  std::atomic<event::TextId> text = 0;
};

std::array<Function, 2 * most_functions> functions;

std::uint32_t index_of(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return domain == CUPTI_CB_DOMAIN_RUNTIME_API ? id : most_functions + id;
}

/// The outermost call that this thread is in.
struct Current {
  int depth = 0;
  event::Call call;
  std::uint64_t overhead = 0;  // At its start.
  bool inspect_arguments = false;
  std::array<char, 256> reason{};
};

thread_local Current current;

void set_shape(event::Call& call, dim3 grid, dim3 block, std::size_t shared_bytes) {
  std::ranges::copy(std::array{grid.x, grid.y, grid.z}, call.grid);
  std::ranges::copy(std::array{block.x, block.y, block.z}, call.block);
  call.bytes = shared_bytes;
}

/// Functions of one family begin with the same parameters.
void read_shape(event::Call& call, std::string_view function, const void* parameters) {
  if (function == "cudaLaunchKernel" || function == "cudaLaunchCooperativeKernel") {
    const auto& launch = *static_cast<const cudaLaunchKernel_v7000_params*>(parameters);
    set_shape(call, launch.gridDim, launch.blockDim, launch.sharedMem);
  } else if (function == "cuLaunchKernel" || function == "cuLaunchCooperativeKernel") {
    const auto& launch = *static_cast<const cuLaunchKernel_params*>(parameters);
    set_shape(call, {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
              {launch.blockDimX, launch.blockDimY, launch.blockDimZ}, launch.sharedMemBytes);
  }
}

void read_allocation(event::Call& call, std::string_view function, const void* parameters) {
  if (function.ends_with("Pitch")) {
    const auto& pitched = *static_cast<const cudaMallocPitch_v3020_params*>(parameters);
    call.address = reinterpret_cast<std::uint64_t>(*pitched.devPtr);
    call.bytes = *pitched.pitch * pitched.height;
    return;
  }
  const auto& plain = *static_cast<const cudaMalloc_v3020_params*>(parameters);
  call.bytes = plain.size;
  if (call.error == 0) call.address = reinterpret_cast<std::uint64_t>(*plain.devPtr);
}

/// These take their destination first, and copy one run of bytes.
bool is_plain_copy(std::string_view function) {
  return function == "cudaMemcpy" || function == "cudaMemcpyAsync" ||
         function.starts_with("cuMemcpyHtoD");
}

void read_copy(event::Call& call, std::string_view function, const void* parameters) {
  if (is_plain_copy(function)) std::memcpy(&call.address, parameters, sizeof call.address);
  call.never_waits = never_waits(function);
  if (function == "cudaMemcpy") {
    call.never_waits =
        static_cast<const cudaMemcpy_v3020_params*>(parameters)->kind == cudaMemcpyDeviceToDevice;
  } else if (function == "cudaMemcpy2D") {
    call.never_waits =
        static_cast<const cudaMemcpy2D_v3020_params*>(parameters)->kind == cudaMemcpyDeviceToDevice;
  }
}

void read_fill(event::Call& call, std::string_view function, const void* parameters) {
  if (function == "cudaMemset" || function == "cudaMemsetAsync") {
    call.value = static_cast<const cudaMemset_v3020_params*>(parameters)->value;
  } else if (function.starts_with("cudaMemset2D")) {
    call.value = static_cast<const cudaMemset2D_v3020_params*>(parameters)->value;
  }
}

void begin(std::uint32_t index) {
  const Action action = functions[index].action;
  current.call = {.thread = thread_id(), .action = action};
  current.reason[0] = '\0';
  current.inspect_arguments = false;
  if (action == Action::launch || action == Action::reset) {
    const Visit here = visit(index);
    current.call.stack = here.stack;
    current.inspect_arguments = here.earlier < launches_to_inspect;
  }
  current.call.start = now();
  current.overhead = Overhead::total();
  if (action == Action::reset) settle_before_reset(current.call.stack);
}

bool is_of_note(const event::Call& call) {
  if (call.action == Action::query) return call.error != CUDA_ERROR_NOT_READY;
  if (call.action != Action::other && call.action != Action::read_error) return true;
  return call.error != 0 || call.made_context || call.end - call.start >= least_of_note;
}

void finish(std::uint32_t index, const CUpti_CallbackData& data) {
  Function& function = functions[index];
  event::Call& call = current.call;
  call.end = now() - (Overhead::total() - current.overhead);
  // These return no error, whatever their result looks like.
  const bool returns_error = data.functionReturnValue != nullptr &&
                             !function.name.starts_with("cudaGetError") &&
                             function.name != "cudaCreateChannelDesc";
  if (returns_error) call.error = *static_cast<const int*>(data.functionReturnValue);
  if (!is_of_note(call)) return;

  if (function.text == 0) function.text = send_text(function.name);
  call.function = function.text;
  call.order = data.correlationId;
  if (call.stack == 0) call.stack = visit(index).stack;
  if (call.error != 0) call.reason = send_name(current.reason.data());
  switch (call.action) {
    case Action::launch:
      if (data.symbolName != nullptr && !function.name.ends_with("GraphLaunch"))
        call.kernel = send_name(data.symbolName);
      read_shape(call, function.name, data.functionParams);
      break;
    case Action::allocate:
    case Action::allocate_managed:
    case Action::allocate_pinned:
      if (call.error == 0 || !function.name.ends_with("Pitch"))
        read_allocation(call, function.name, data.functionParams);
      break;
    case Action::copy:
    case Action::blocking_copy: read_copy(call, function.name, data.functionParams); break;
    case Action::time_events:
      if (clocks_are_frozen() && call.error == 0)
        **static_cast<float* const*>(data.functionParams) = 1;
      break;
    case Action::fill: read_fill(call, function.name, data.functionParams); break;
    case Action::free:
      std::memcpy(&call.address, data.functionParams, sizeof call.address);
      call.never_waits = never_waits(function.name);
      break;
    default: break;
  }
  send(call);
}

}  // namespace

void watch_calls(CUpti_SubscriberHandle subscriber) {
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    for (CUpti_CallbackId id = 1; id < most_functions; ++id) {
      const char* name = nullptr;
      if (CUPTI(cuptiGetCallbackName)(domain, id, &name) != CUPTI_SUCCESS || name == nullptr)
        continue;
      Function& function = functions[index_of(domain, id)];
      function.name = plain_function_name(name);
      function.action = action_of(function.name);
      // Every call of the runtime makes several of the driver's, and each callback takes time.
      const bool wanted = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? function.name.starts_with("cuda")
                                                                : function.action != Action::other;
      if (wanted) CUPTI(cuptiEnableCallback)(1, subscriber, domain, id);
    }
  }
}

void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data) {
  if (OwnCalls::active()) return;
  const std::uint32_t index = index_of(domain, id);
  if (data.callbackSite == CUPTI_API_ENTER) {
    if (current.depth++ == 0) begin(index);
    return;
  }
  // Not before the launch, or this would load the kernel's code in its place.
  if (current.inspect_arguments && functions[index].name == "cuLaunchKernel") {
    const Overhead overhead;
    const auto& launch = *static_cast<const cuLaunchKernel_params*>(data.functionParams);
    current.call.host_argument = find_host_argument(launch.f, launch.kernelParams);
  }
  if (current.depth > 0 && --current.depth == 0) finish(index, data);
}

void listen_for_reasons() {
  using Listener = void(void*, int, char*, std::size_t);
  const auto listen = find_in_driver<CUresult(Listener*, void*, void**)>("cuLogsRegisterCallback");
  const auto keep_first = [](void* /*user*/, int /*level*/, char* text, std::size_t size) {
    if (OwnCalls::active() || current.reason[0] != '\0') return;
    auto& reason = current.reason;
    reason[std::string_view(text, size).copy(reason.data(), reason.size() - 1)] = '\0';
  };
  if (listen != nullptr) listen(keep_first, nullptr, nullptr);
}

void note_new_context() {
  current.call.made_context = true;
}

bool is_inside_cuda() {
  return current.depth > 0 || OwnCalls::active();
}

}  // namespace culab::injected
