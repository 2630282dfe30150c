#include "trace/ring.hpp"

#include <chrono>
#include <thread>

namespace culab {
namespace {

constexpr int most_waits = 10'000;  // Of a millisecond each.

}  // namespace

void Ring::push(const Entry& entry) {
  const std::uint64_t index = written_++;
  for (int waits = 0; index - read_ >= capacity; ++waits) {
    if (waits == most_waits) abandoned_ = true;
    if (abandoned_) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  Slot& slot = slots_[index % capacity];
  slot.entry = entry;
  slot.number.store(index + 1, std::memory_order_release);
}

bool Ring::pop(Entry& entry, bool skip_torn) {
  for (std::uint64_t index = read_; index < written_; read_ = ++index) {
    const Slot& slot = slots_[index % capacity];
    if (slot.number.load(std::memory_order_acquire) == index + 1) {
      entry = slot.entry;
      read_ = index + 1;
      return true;
    }
    if (!skip_torn) break;
  }
  return false;
}

}  // namespace culab
