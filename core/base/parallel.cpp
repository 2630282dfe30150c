#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <future>
#include <mutex>
#include <vector>

#include "base/system.hpp"

namespace culab::os {
namespace {

int cores_in_affinity_mask() {
  std::array<cpu_set_t, 8> mask{};  // One holds 1,024 cores, and the kernel may allow for more.
  ::sched_getaffinity(0, sizeof mask, mask.data());
  return CPU_COUNT_S(sizeof mask, mask.data());
}

/// In cores. A group without a quota says "max" in version 2 of control groups, and -1 in
/// version 1.
double quota_of(const Path& group, bool unified) {
  double quota = 0, period = 0;
  if (unified) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

struct FreeCores {
  std::mutex mutex;
  std::condition_variable released;
  std::size_t count = core_count();
};

FreeCores& free_cores() {
  static FreeCores cores;
  return cores;
}

}  // namespace

std::size_t core_count(const Path& root) {
  double cores = cores_in_affinity_mask();
  for (const auto& [group, unified] : control_groups("cpu", root))
    cores = std::min(cores, std::ceil(quota_of(group, unified)));
  return static_cast<std::size_t>(std::max(1.0, cores));
}

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads;
  const std::size_t thread_count = std::min(count, core_count());
  while (threads.size() < thread_count) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }));
  }
  for (auto& thread : threads) thread.get();
}

HeldCore::HeldCore() {
  FreeCores& cores = free_cores();
  std::unique_lock lock(cores.mutex);
  cores.released.wait(lock, [&] { return cores.count > 0; });
  --cores.count;
}

HeldCore::~HeldCore() {
  FreeCores& cores = free_cores();
  const std::lock_guard lock(cores.mutex);
  ++cores.count;
  cores.released.notify_one();
}

}  // namespace culab::os
