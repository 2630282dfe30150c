// Spreads work over the cores that this process may use.
#pragma once

#include <cstddef>
#include <functional>

#include "base/files.hpp"

namespace culab::os {

/// Those in our affinity mask, or fewer if a control group that we are in has a quota of CPU time.
/// At least one. `root` holds proc/ and sys/.
std::size_t core_count(const Path& root = "/");

/// Calls `work` with each index below `count`. If any call throws, so does this, once all have
/// ended.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work);

/// One of the process's cores, for which the constructor waits. Calls of `on_all_cores` within
/// each other have more threads than there are cores, so their heavy steps each hold one.
class HeldCore {
 public:
  HeldCore();
  ~HeldCore();
  HeldCore(const HeldCore&) = delete;
  HeldCore& operator=(const HeldCore&) = delete;
};

}  // namespace culab::os
