#include "worker/timing/tracer.hpp"

#include <cupti_callbacks.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "model/kernel.hpp"
#include "trace/cupti.hpp"
#include "trace/launches.hpp"
#include "worker/gpu.hpp"
#include "worker/kernels.hpp"

namespace culab {
namespace {

// CUPTI may deliver records from a thread of its own.
std::mutex mutex;
Trace delivered;
std::uint32_t default_stream = 0;

std::mutex launches_mutex;
std::map<std::string, int, std::less<>> local_bytes;  // By symbol.
std::string refused_shape;

ApiCall convert_call(const CUpti_ActivityAPI& call) {
  static std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, Purpose> purposes;
  const auto domain = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                               : CUPTI_CB_DOMAIN_DRIVER_API;
  const auto [known, is_new] = purposes.try_emplace(std::pair(domain, CUpti_CallbackId{call.cbid}));
  if (const char* name = nullptr;
      is_new && CUPTI(cuptiGetCallbackName)(domain, call.cbid, &name) == CUPTI_SUCCESS)
    known->second = purpose_of(name);
  return {call.start,    call.end,      call.correlationId,
          call.threadId, known->second, call.returnValue == cudaErrorNotReady};
}

void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::lock_guard lock(mutex);
  const auto next = CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* activity = nullptr; next(buffer, used, &activity) == CUPTI_SUCCESS;) {
    if (activity->kind == CUPTI_ACTIVITY_KIND_RUNTIME ||
        activity->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      delivered.calls.push_back(convert_call(reinterpret_cast<CUpti_ActivityAPI&>(*activity)));
    } else {
      delivered.records.push_back(convert(*activity));
    }
  }
  std::free(buffer);
}

/// A kernel's record does not say how much local memory it has, and a refused launch has no record.
void note_launch(const KernelLaunch& launch) {
  const std::lock_guard lock(launches_mutex);
  if (!local_bytes.contains(launch.symbol)) local_bytes[launch.symbol] = local_bytes_of(launch);
  if (refused_shape.empty()) refused_shape = find_bad_shape(launch.grid, launch.block);
}

void set_hooks(const LaunchHooks& hooks) {
  try {
    hook_launches(hooks);
  } catch (const Refused&) {
    return;  // The plugin has callbacks of its own.
  }
}

std::string try_to_trace() {
  if (!open_cupti()) return cupti_not_found;
  if (const CUptiResult status = record_gpu_work(read_buffer); status != CUPTI_SUCCESS)
    return explain_refusal(status);
  launch_empty(nullptr);
  synchronize();
  const auto proof = take_trace().records;
  if (proof.empty() || proof.back().end <= proof.back().start)
    return "CUPTI gives no kernel records here";
  default_stream = proof.back().stream;
  return "";
}

}  // namespace

const std::string& start_tracing() {
  static const std::string problem = try_to_trace();
  return problem;
}

void trace_calls(bool on) {
  for (const auto kind : {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER})
    (on ? CUPTI(cuptiActivityEnable) : CUPTI(cuptiActivityDisable))(kind);
  set_hooks(on ? LaunchHooks{.after = note_launch} : LaunchHooks{});
}

void watch_launches() {
  if (open_cupti()) set_hooks({.after = note_launch});
}

std::string take_refused_shape() {
  const std::lock_guard lock(launches_mutex);
  return std::exchange(refused_shape, "");
}

Trace take_trace() {
  CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(mutex, launches_mutex);
  for (Record& record : delivered.records) {
    const auto known = local_bytes.find(record.kernel != nullptr ? record.kernel : "");
    if (known != local_bytes.end()) record.local_bytes = known->second;
  }
  std::ranges::stable_sort(delivered.records, {}, &Record::order);
  std::ranges::stable_sort(delivered.calls, {}, &ApiCall::start);
  delivered.default_stream = default_stream;
  return std::exchange(delivered, {});
}

}  // namespace culab
