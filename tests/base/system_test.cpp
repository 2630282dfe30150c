// Machines that are described by their files.

#include "base/system.hpp"

#include <csignal>

#include "base/parallel.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("free memory is the least that any control group up the tree allows") {
  const Sandbox box;
  box.write("proc/meminfo", "MemAvailable: 1000 kB\n");
  CHECK(os::available_memory(box / "") == 1'024'000);

  box.write("proc/self/cgroup", "0::/job/step\n");
  box.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  box.write("sys/fs/cgroup/job/memory.max", "9000\n");
  box.write("sys/fs/cgroup/job/memory.stat", "anon 1000\n");
  CHECK(os::available_memory(box / "") == 8000);
  box.write("sys/fs/cgroup/memory.max", "7000\n");
  CHECK(os::available_memory(box / "") == 7000);

  box.write("proc/self/cgroup", "5:cpu:/\n4:memory:/job/step\n");
  box.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  box.write("sys/fs/cgroup/memory/job/memory.stat", "total_rss 500\n");
  CHECK(os::available_memory(box / "") == 4500);
}

TEST_CASE("a signal is named") {
  CHECK(os::describe({.signal = SIGSEGV}) == "was killed by SIGSEGV (Segmentation fault)");
  CHECK(os::describe({.signal = SIGWINCH}).starts_with("was killed by signal 28 ("));
}

// Otherwise the next worker meets the last one on the GPU, and takes it for another user's process.
TEST_CASE("a process's children are gone as soon as it is") {
  std::string id;
  {
    os::Process tool({{"sh", "-c", "sleep 60 & echo $!; wait"}});
    while (!id.ends_with('\n')) tool.read(id, id, 20);
    REQUIRE(exists(os::Path("/proc") / trimmed(id)));
  }
  CHECK_FALSE(exists(os::Path("/proc") / trimmed(id)));
}

TEST_CASE("several threads can write one file, and it holds one of their texts whole") {
  const Sandbox box;
  os::on_all_cores(100,
                   [&](std::size_t i) { box.write("file", std::string(10'000, "ab"[i % 2])); });
  const std::string text = box.read("file");
  CHECK(text == std::string(10'000, text.at(0)));
}
