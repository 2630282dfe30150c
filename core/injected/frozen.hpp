// Clocks that give the same readings in every run, so that two runs print the same times and draw
// the same seeds. Each thread has its own, which moves only when the thread reads it or sleeps.
#pragma once

#include <cstdint>
#include <ctime>

namespace culab::injected {

constexpr std::int64_t billion = 1'000'000'000;

constexpr std::int64_t to_nanoseconds(const timespec& time) {
  return time.tv_sec * billion + time.tv_nsec;
}

constexpr timespec to_timespec(std::int64_t nanoseconds) {
  return {nanoseconds / billion, nanoseconds % billion};
}

bool clocks_are_frozen();

/// In nanoseconds: a millisecond more than the last time.
std::int64_t read_frozen(clockid_t clock);

/// Without this, a loop that sleeps until the clock shows some time would hardly ever end.
void advance_frozen(std::int64_t nanoseconds);

}  // namespace culab::injected
