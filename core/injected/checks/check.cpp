#include "injected/checks/check.hpp"

#include <cupti.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "injected/calls.hpp"
#include "injected/log.hpp"
#include "injected/tracing.hpp"
#include "trace/actions.hpp"
#include "trace/cupti.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

struct Checking {
  std::vector<std::unique_ptr<CallCheck>> checks;
  std::atomic<int> open_captures = 0;
  std::uint64_t patience = 0;  // In nanoseconds.
  std::atomic<bool> gave_up_waiting = false;

  std::mutex mutex;
  std::map<std::pair<CUstream, std::uint32_t>, std::uint32_t> numbers{{{CU_STREAM_LEGACY, 0}, 0}};
  std::uint32_t last_number = 0;
};

Checking& checking() {
  static auto& one = *new Checking;
  return one;
}

void keep_books(const DriverCall& call) {
  Checking& state = checking();
  if (call.is("cuStreamDestroy")) {
    const std::lock_guard lock(state.mutex);
    state.numbers.erase({stream_in(call.data, 0), 0});
  }
  if (call.function.starts_with("cuStreamBeginCapture") && call.succeeded()) ++state.open_captures;
  if (call.is("cuStreamEndCapture") && state.open_captures > 0) --state.open_captures;
  // Like the clocks of the host, so that the output can be compared with another run's.
  if (call.is("cuEventElapsedTime") && call.succeeded())
    *reinterpret_cast<float*>(call.word(0)) = 1;
}

void on_driver_call(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                    const void* given) {
  thread_local int depth = 0;
  thread_local bool is_checked = false;
  const auto& data = *static_cast<const CUpti_CallbackData*>(given);
  const bool entering = data.callbackSite == CUPTI_API_ENTER;
  if (OwnCalls::active() || (entering ? depth++ > 0 : depth == 0 || --depth > 0)) return;

  const OwnCalls own;
  const std::string_view function = plain_function_name(data.functionName);
  const DriverCall call{function, data, read_work(function, data)};
  if (entering) is_checked = checking().open_captures == 0;
  if (call.work) number_of(call.work->stream);
  for (const auto& check : checking().checks) {
    if (is_checked) entering ? check->before(call) : check->after(call);
  }
  if (!entering) keep_books(call);
}

}  // namespace

std::uint32_t number_of(CUstream stream) {
  Checking& state = checking();
  const std::lock_guard lock(state.mutex);
  const auto [entry, is_new] =
      state.numbers.try_emplace({stream, stream == CU_STREAM_PER_THREAD ? thread_id() : 0});
  if (is_new) entry->second = ++state.last_number;
  return entry->second;
}

bool wait_a_while(CUresult (*query)(void*), void* handle) {
  Checking& state = checking();
  const std::uint64_t deadline = now() + state.patience;
  while (!state.gave_up_waiting && query(handle) == CUDA_ERROR_NOT_READY) {
    if (now() > deadline) state.gave_up_waiting = true;
    std::this_thread::yield();
  }
  return !state.gave_up_waiting;
}

bool start_checks() {
  const char* patience = std::getenv(patience_variable);
  if (patience == nullptr) return false;
  const OwnCalls own;
  Checking& state = checking();
  state.patience = std::strtoull(patience, nullptr, 10);
  if (std::getenv(audit_variable) != nullptr) {
    state.checks.push_back(audit_frees());
    state.checks.push_back(audit_order());
  }
  if (const char* order = std::getenv(hold_variable)) state.checks.push_back(hold_stream(order));
  if (std::getenv(spoil_variable) != nullptr) state.checks.push_back(spoil_results());
  if (std::getenv(poison_variable) != nullptr) state.checks.push_back(poison_allocations());
  if (const char* symbol = std::getenv(poison_shared_variable))
    state.checks.push_back(poison_shared_memory(symbol));

  CUpti_SubscriberHandle subscriber = nullptr;
  std::string problem = open_cupti() ? "" : cupti_not_found;
  if (problem.empty()) {
    CUptiResult status = CUPTI(cuptiSubscribe)(&subscriber, on_driver_call, nullptr);
    if (status == CUPTI_SUCCESS)
      status = CUPTI(cuptiEnableDomain)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    if (status != CUPTI_SUCCESS) problem = explain_refusal(status);
  }
  send(event::StartUp{.tracer = true, .problem = send_text(problem)});
  return true;
}

}  // namespace culab::injected
