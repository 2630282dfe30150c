#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <fstream>
#include <future>
#include <vector>

#include "base/text.hpp"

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

double least_quota(const Path& root) {
  double least = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !has(split(split(line, ':').at(1), ','), "cpu")) continue;
    const Path top = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    // A scheduler limits the job's group, and runs us in one below it.
    for (Path group = Path(line.substr(line.find(":/") + 1)).relative_path();;
         group = group.parent_path()) {
      least = std::min(least, quota_of(top / group, unified));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

std::size_t core_count(const Path& root) {
  const double cores = std::min<double>(cores_in_affinity_mask(), std::ceil(least_quota(root)));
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

}  // namespace culab::os
