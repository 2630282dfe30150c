// Stands in for the clocks that programs time themselves with.

#include <sys/time.h>

#include <atomic>
#include <ctime>

#include "injected/calls.hpp"
#include "injected/frozen.hpp"
#include "injected/log.hpp"
#include "injected/own_code.hpp"
#include "injected/python.hpp"
#include "injected/stack.hpp"

namespace culab::injected {
namespace {

/// Libraries read clocks for their own ends, and so does CUDA's runtime inside the executable.
bool is_programs_reading(const void* caller) {
  return is_own_code(caller) && !is_inside_cuda();
}

/// What the caller is told, when the clock truly shows `reading`.
std::int64_t tell(clockid_t clock, std::int64_t reading, const void* caller) {
  const event::TextId python = take_python_reading();
  if (python == 0 && !is_programs_reading(caller)) return reading;
  if (clocks_are_frozen()) return read_frozen(clock);
  if (!tracing_stopped())
    send(event::ClockRead{now(), reading, Overhead::total(), thread_id(),
                          python != 0 ? python : visit(0).stack});
  return reading;
}

int read_clock(clockid_t clock, timespec* time, const void* caller) {
  static const auto real = CULAB_NEXT(clock_gettime);
  const int result = real(clock, time);
  if (result == 0) *time = to_timespec(tell(clock, to_nanoseconds(*time), caller));
  return result;
}

std::int64_t read_nanoseconds(clockid_t clock, const void* caller) {
  timespec time{};
  read_clock(clock, &time, caller);
  return to_nanoseconds(time);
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
  if (result != 0 || time == nullptr) return result;
  const timespec told = to_timespec(
      tell(CLOCK_REALTIME, tv->tv_sec * billion + tv->tv_usec * 1000, __builtin_return_address(0)));
  *tv = {told.tv_sec, told.tv_nsec / 1000};
  return result;
}

time_t time(time_t* timer) noexcept {
  static const auto real = CULAB_NEXT(time);
  if (!is_programs_reading(__builtin_return_address(0))) return real(timer);
  static std::atomic_flag told;
  if (!told.test_and_set()) send(event::DateRead{});
  const time_t seconds =
      clocks_are_frozen() ? read_frozen(CLOCK_REALTIME) / billion : real(nullptr);
  if (timer != nullptr) *timer = seconds;
  return seconds;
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
