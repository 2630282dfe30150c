#include "injected/frozen.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "injected/log.hpp"
#include "injected/own_code.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

constexpr std::int64_t step = 1'000'000;
constexpr std::time_t never = 5 * billion;  // Seconds. A later deadline could overflow.

thread_local std::int64_t elapsed = 0;

/// Both starts are in the past, so a wait that is not translated below ends early, and never hangs.
std::int64_t frozen_time(clockid_t clock) {
  const bool is_date =
      clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
  return (is_date ? 1'700'000'000 : 1) * billion + elapsed;
}

bool is_frozen_for(const void* caller) {
  return clocks_are_frozen() && is_own_code(caller);
}

void note_sleep(const void* caller, const timespec* length) {
  if (is_frozen_for(caller) && length != nullptr && length->tv_sec < never)
    advance_frozen(to_nanoseconds(*length));
}

/// Has `wait` last as long on the true clock as the deadline is away on the frozen one. It gives
/// `expired` if the deadline came.
int wait_until(const void* caller, clockid_t clock, const timespec* deadline, int expired,
               const auto& wait) {
  if (!is_frozen_for(caller) || deadline == nullptr || deadline->tv_sec >= never)
    return wait(deadline);
  const std::int64_t left =
      std::max<std::int64_t>(0, to_nanoseconds(*deadline) - frozen_time(clock));
  timespec time{};
  CULAB_NEXT(clock_gettime)(clock, &time);
  time = to_timespec(to_nanoseconds(time) + left);
  const int result = wait(&time);
  if (result == expired) advance_frozen(left);
  return result;
}

}  // namespace

bool clocks_are_frozen() {
  static const bool frozen = std::getenv(freeze_variable) != nullptr;
  return frozen;
}

std::int64_t read_frozen(clockid_t clock) {
  elapsed += step;
  return frozen_time(clock);
}

void advance_frozen(std::int64_t nanoseconds) {
  elapsed += std::max<std::int64_t>(0, nanoseconds);
}

extern "C" {

unsigned sleep(unsigned seconds) {
  static const auto real = CULAB_NEXT(sleep);
  const timespec length{seconds, 0};
  note_sleep(__builtin_return_address(0), &length);
  return real(seconds);
}

int usleep(useconds_t useconds) {
  static const auto real = CULAB_NEXT(usleep);
  const timespec length = to_timespec(std::int64_t{1000} * useconds);
  note_sleep(__builtin_return_address(0), &length);
  return real(useconds);
}

int nanosleep(const timespec* requested_time, timespec* remaining) {
  static const auto real = CULAB_NEXT(nanosleep);
  note_sleep(__builtin_return_address(0), requested_time);
  return real(requested_time, remaining);
}

int clock_nanosleep(clockid_t clock_id, int flags, const timespec* req, timespec* rem) {
  static const auto real = CULAB_NEXT(clock_nanosleep);
  const auto wait = [&](const timespec* time) { return real(clock_id, flags, time, rem); };
  if ((flags & TIMER_ABSTIME) != 0)
    return wait_until(__builtin_return_address(0), clock_id, req, 0, wait);
  note_sleep(__builtin_return_address(0), req);
  return wait(req);
}

int pthread_cond_clockwait(pthread_cond_t* cond, pthread_mutex_t* mutex, clockid_t clock_id,
                           const timespec* abstime) {
  static const auto real = CULAB_NEXT(pthread_cond_clockwait);
  return wait_until(__builtin_return_address(0), clock_id, abstime, ETIMEDOUT,
                    [&](const timespec* time) { return real(cond, mutex, clock_id, time); });
}

}  // extern "C"

}  // namespace culab::injected
