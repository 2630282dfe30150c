#include "injected/tracing.hpp"

#include <cupti_callbacks.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include "injected/calls.hpp"
#include "injected/log.hpp"
#include "trace/cupti.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

/// A fault or a kill loses the records that were not flushed.
constexpr std::chrono::milliseconds flush_period{50};

std::atomic<int> traced_process = 0;  // A forked child inherits this library, but not CUDA.
std::uint64_t tracer_ready = 0;

std::mutex flush_mutex;
bool exiting = false;

std::mutex contexts_mutex;
std::set<CUcontext>& contexts() {
  static auto& all = *new std::set<CUcontext>;
  return all;
}

void send_record(const CUpti_Activity& activity) {
  if (activity.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
    const auto& moved = reinterpret_cast<const CUpti_ActivityUnifiedMemoryCounter2&>(activity);
    return send(event::Migration{
        moved.start, moved.end, moved.address, moved.value,
        moved.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD});
  }
  if (std::ranges::count(kinds_of_gpu_work, activity.kind) == 0)
    return;  // The program may use CUPTI too.
  event::GpuWork work{convert(activity)};
  if (work.record.kernel != nullptr) work.kernel = send_name(work.record.kernel);
  work.record.kernel = nullptr;
  send(work);
}

/// Large buffers make a stream of launches cheaper. But preparing one holds up a launch for long
/// enough to hide that a timer did not wait for it, so only a burst gets them.
std::size_t choose_buffer_bytes() {
  constexpr std::uint64_t quickly = 10'000'000;  // Nanoseconds to fill one.
  constexpr int least_burst = 8;                 // Buffers, which hold thousands of launches.
  static std::atomic<std::uint64_t> last_asked = 0;
  static std::atomic<int> filled_quickly = 0;
  const std::uint64_t asked = now();
  const bool burst = asked - last_asked.exchange(asked) < quickly && ++filled_quickly > least_burst;
  return usual_buffer_bytes * (burst ? 16 : 1);
}

void deliver(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
             std::size_t used) {
  const auto next = CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* activity = nullptr; next(buffer, used, &activity) == CUPTI_SUCCESS;)
    send_record(*activity);
  std::free(buffer);
  std::size_t dropped = 0;
  CUPTI(cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
  if (dropped > 0) send(event::RecordsDropped{});
}

/// CUPTI takes this only between the driver's start and the first context. Where the card or the
/// system has no such counters, it refuses, and the rest goes on.
void record_migrations() {
  std::array<CUpti_ActivityUnifiedMemoryCounterConfig, 2> counters{};
  counters[0].kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  counters[1].kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
  for (auto& counter : counters) {
    counter.scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES;
    counter.enable = 1;
  }
  if (CUPTI(cuptiActivityConfigureUnifiedMemoryCounter)(counters.data(), counters.size()) !=
          CUPTI_SUCCESS ||
      CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) != CUPTI_SUCCESS)
    send(event::MigrationsRefused{});
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  const OwnCalls own;
  if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
    record_migrations();
    listen_for_reasons();
    return send(event::StartUp{tracer_ready, now(), thread_id()});
  }
  const std::lock_guard lock(contexts_mutex);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    contexts().insert(resource.context);
    note_new_context();
  } else {
    contexts().erase(resource.context);
  }
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  on_call(domain, id, *static_cast<const CUpti_CallbackData*>(data));
}

void stop_tracing(CUpti_SubscriberHandle subscriber) {
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
    CUPTI(cuptiEnableDomain)(0, subscriber, domain);
  for (const auto kind : kinds_of_gpu_work) CUPTI(cuptiActivityDisable)(kind);
  CUPTI(cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void flush_periodically(CUpti_SubscriberHandle subscriber) {
  sigset_t all;  // Signals are for the program's own threads.
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  const OwnCalls own;
  while (true) {
    std::this_thread::sleep_for(flush_period);
    const std::lock_guard lock(flush_mutex);
    if (exiting) return;
    if (tracing_stopped()) return stop_tracing(subscriber);
    CUPTI(cuptiActivityFlushAll)(0);
  }
}

int wait_for_all_contexts() {
  std::unique_lock lock(contexts_mutex);
  const std::set<CUcontext> all = contexts();
  lock.unlock();
  int error = 0;
  for (CUcontext context : all) {
    DRIVER(cuCtxSetCurrent)(context);
    if (const CUresult result = DRIVER(cuCtxSynchronize)(); result != CUDA_SUCCESS) error = result;
  }
  return error;
}

/// This also brings out what kernels printed, which the program loses without it.
void settle_at_exit() {
  if (traced_process != ::getpid()) return;
  const OwnCalls own;
  {
    const std::lock_guard lock(flush_mutex);
    exiting = true;
  }
  const int error = wait_for_all_contexts();
  flush_records();
  send(event::Settled{error});
}

/// Gives the reason if it cannot.
std::string start_tracing() {
  if (!open_cupti()) return cupti_not_found;
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult status = CUPTI(cuptiSubscribe)(&subscriber, on_callback, nullptr);
  if (status == CUPTI_SUCCESS) status = CUPTI(cuptiActivityRegisterTimestampCallback)(now);
  if (status == CUPTI_SUCCESS) status = record_gpu_work(deliver, choose_buffer_bytes);
  if (status != CUPTI_SUCCESS) return explain_refusal(status);

  for (const auto id : {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  watch_calls(subscriber);
  if (::dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr) send(event::UsesPython{});
  traced_process = ::getpid();
  std::thread(flush_periodically, subscriber).detach();
  std::atexit(settle_at_exit);
  return "";
}

}  // namespace

void flush_records() {
  if (traced_process == ::getpid()) CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void settle_before_reset(event::TextId stack) {
  const OwnCalls own;
  const CUresult result = DRIVER(cuCtxSynchronize)();
  const bool no_context =
      result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED;
  flush_records();
  send(event::Settled{no_context ? 0 : result, stack});
}

/// The driver calls this as it starts.
extern "C" int InitializeInjection() {
  if (tracing_stopped() || start_explaining() || start_capturing() || start_checks()) return 1;
  const OwnCalls own;
  const std::uint64_t start = now();
  const std::string problem = start_tracing();
  tracer_ready = now();
  send(event::StartUp{start, tracer_ready, thread_id(), true, send_text(problem)});
  return 1;
}

}  // namespace culab::injected
