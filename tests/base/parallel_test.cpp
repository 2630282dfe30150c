// The number of cores, on machines that are described by their files.

#include "base/parallel.hpp"

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("the cores are no more than any control group up the tree allows") {
  const Sandbox box;
  const std::size_t all = os::core_count(box / "");
  if (all < 2) skip_for_want_of("two cores");

  box.write("proc/self/cgroup", "0::/job/step\n");
  box.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  CHECK(os::core_count(box / "") == all);
  box.write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  CHECK(os::core_count(box / "") == 2);
  box.write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  CHECK(os::core_count(box / "") == 1);

  box.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/job\n");
  box.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  box.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
  CHECK(os::core_count(box / "") == all);
  box.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  CHECK(os::core_count(box / "") == 1);
}
