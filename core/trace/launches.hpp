// Calls back around each launch of a kernel, whoever makes it.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/record.hpp"

namespace culab {

struct KernelLaunch {
  CUfunction function = nullptr;
  const char* symbol = "";
  double blocks = 0;
  std::array<std::uint32_t, 3> grid{}, block{};
  unsigned dynamic_shared_bytes = 0;
  bool in_graph = false;
};

/// They must not throw. Any may be empty.
struct LaunchHooks {
  std::function<void(const KernelLaunch&)> before, after;

  /// If it is set, the others are called only for the launches that it chooses. It is also offered
  /// the kernels of the graphs that `follow_graphs` has seen. Such a kernel is then run one more
  /// time, by itself, after all that it depends on.
  std::function<bool(const KernelLaunch&)> choose;
};

/// Replaces the hooks; empty ones cost a launch nothing. CUPTI must be open. Throws Refused.
void hook_launches(LaunchHooks hooks);

/// Has the hooks in place while it lives.
class HookedLaunches {
 public:
  explicit HookedLaunches(const LaunchHooks& hooks) { hook_launches(hooks); }
  HookedLaunches(const HookedLaunches&) = delete;
  HookedLaunches& operator=(const HookedLaunches&) = delete;
  ~HookedLaunches() { hook_launches({}); }
};

/// From now on, keeps a copy of the code that is loaded, for its lines. Throws Refused.
void keep_loaded_code();

/// From now on, keeps a copy of each graph that is instantiated. Throws Refused.
void follow_graphs();

/// Empty if none was kept with this checksum.
std::string_view loaded_code(std::uint64_t checksum);

/// For each thread, for spills and arrays. 0 if the driver does not say.
int local_bytes_of(const KernelLaunch& launch);

/// With its shape, registers and memory.
Record record_of(const KernelLaunch& launch);

/// For use in a hook, where CUDA's runtime may be the caller.
void wait_for_context();

}  // namespace culab
