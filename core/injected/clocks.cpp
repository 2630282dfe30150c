// Stands in for the clocks that programs time themselves with.

#include <sys/time.h>

#include <cstdlib>
#include <ctime>

#include "injected/calls.hpp"
#include "injected/log.hpp"
#include "injected/stack.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

constexpr std::int64_t billion = 1'000'000'000;

/// Libraries read clocks for their own ends, and so does CUDA's runtime inside the executable.
void report(std::int64_t reading, const void* caller) {
  static const bool watching = std::getenv(clocks_variable) != nullptr;
  if (watching && is_in_executable(caller) && !is_inside_cuda() && !tracing_stopped())
    send(event::ClockRead{now(), reading, Overhead::total(), thread_id(), visit(0).stack});
}

int read_clock(clockid_t clock, timespec* time, const void* caller) {
  static const auto real = CULAB_NEXT(clock_gettime);
  const int result = real(clock, time);
  if (result == 0) report(time->tv_sec * billion + time->tv_nsec, caller);
  return result;
}

std::int64_t read_nanoseconds(clockid_t clock, const void* caller) {
  timespec time{};
  read_clock(clock, &time, caller);
  return time.tv_sec * billion + time.tv_nsec;
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  return read_clock(clock_id, tp, __builtin_return_address(0));
}

int gettimeofday(timeval* tv, void* tz) noexcept {
  static const auto real = CULAB_NEXT(gettimeofday);
  const int result = real(tv, tz);
  // The header says that it is never null, but the manual allows it.
  const timeval* volatile time = tv;
  if (result == 0 && time != nullptr)
    report(tv->tv_sec * billion + tv->tv_usec * 1000, __builtin_return_address(0));
  return result;
}

clock_t clock() noexcept {
  return read_nanoseconds(CLOCK_PROCESS_CPUTIME_ID, __builtin_return_address(0)) /
         (billion / CLOCKS_PER_SEC);
}

double omp_get_wtime() {
  return static_cast<double>(read_nanoseconds(CLOCK_MONOTONIC, __builtin_return_address(0))) * 1e-9;
}

// The two of std::chrono. A time point is returned as its count.
std::int64_t steady_now() asm("_ZNSt6chrono3_V212steady_clock3nowEv");
std::int64_t system_now() asm("_ZNSt6chrono3_V212system_clock3nowEv");

std::int64_t steady_now() {
  return read_nanoseconds(CLOCK_MONOTONIC, __builtin_return_address(0));
}

std::int64_t system_now() {
  return read_nanoseconds(CLOCK_REALTIME, __builtin_return_address(0));
}

}  // extern "C"

}  // namespace culab::injected
