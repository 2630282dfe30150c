// Takes pages of pinned or managed memory away from the host, to learn where it touches them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace culab::injected {

struct GuardedRange {
  std::uint64_t start = 0, end = 0;  // Whole pages.
  bool may_read = false;

  bool operator==(const GuardedRange&) const = default;
};

/// Is called on the thread that has touched a guarded page, which then tries again. So it must
/// leave that page out of the guard. False if the page was not guarded.
using OnTouch = std::function<bool(std::uint64_t address, bool writes)>;

void listen_for_touches(OnTouch on_touch);

/// In place of those that were guarded. The GPU must not be using any, since managed memory would
/// be taken from it too. False if the system refuses.
bool guard(std::vector<GuardedRange> ranges);

}  // namespace culab::injected
