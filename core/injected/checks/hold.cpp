// Holds up the work of one stream for as long as the rest of the program can go on without it.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include "injected/checks/check.hpp"
#include "injected/log.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

constexpr std::uint64_t most_time_for_host = 80'000'000;  // To get to its next wait.
constexpr std::uint64_t time_for_holds = 150'000'000;     // At each end of the run.

std::atomic<int> threads_in_cuda = 0;
std::atomic<std::uint64_t> last_call = 0;
std::uint64_t grace = 0;  // For the other streams, once the host waits.

void hold(void* given_at) {
  const auto deadline = reinterpret_cast<std::uint64_t>(given_at) + most_time_for_host + grace;
  const auto host_waits = [] { return threads_in_cuda > 0 && now() > last_call + grace; };
  while (now() < deadline && !host_waits())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

class Holder : public CallCheck {
 public:
  explicit Holder(const char* order) {
    char* rest = nullptr;
    stream_ = std::strtoull(order, &rest, 10);
    grace = std::strtoull(rest, &rest, 10);
    total_ = std::strtoull(rest, &rest, 10);
    window_ = std::max<std::uint64_t>(8, time_for_holds / grace);
  }

  void before(const DriverCall& call) override {
    last_call = now();
    ++threads_in_cuda;
    // A program that counts its polls, or tells what it found, must print the same.
    if (call.is("cuStreamQuery"))
      wait_a_while(find_in_driver<CUresult(void*)>("cuStreamQuery"), stream_in(call.data, 0));
    if (call.is("cuEventQuery"))
      wait_a_while(find_in_driver<CUresult(void*)>("cuEventQuery"),
                   reinterpret_cast<void*>(call.word(0)));
    if (!call.work) return;

    // The last rounds of a loop may be the only ones that show in the output.
    const StreamWork& work = *call.work;
    const std::uint64_t index = given_++;
    if (number_of(work.stream) != stream_ || (work.blocking && work.kind == WorkKind::copy)) return;
    if (index + window_ >= total_ ? late_holds_++ < 2 * window_ : early_holds_++ < window_)
      DRIVER(cuLaunchHostFunc)(work.stream, hold, reinterpret_cast<void*>(now()));
  }

  void after(const DriverCall& /*call*/) override {
    --threads_in_cuda;
    last_call = now();
  }

 private:
  std::uint64_t stream_ = 0, total_ = 0, window_ = 0;
  std::atomic<std::uint64_t> given_ = 0, early_holds_ = 0, late_holds_ = 0;
};

}  // namespace

std::unique_ptr<CallCheck> hold_stream(const char* order) {
  return std::make_unique<Holder>(order);
}

}  // namespace culab::injected
