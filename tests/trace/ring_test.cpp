// The ring through which a program's processes send their events.

#include "trace/ring.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "support/test.hpp"

using namespace culab;

namespace {

struct SharedRing {
  os::TemporaryFolder folder;
  os::SharedFile file{folder.path() / "ring", sizeof(Ring)};
  Ring& ring = *static_cast<Ring*>(file.data());
};

Ring::Entry numbered(int writer, std::uint64_t number) {
  return {writer, event::ClockRead{.time = number, .overhead = ~number}};
}

}  // namespace

TEST_CASE("events of several writers all arrive whole and in order though the ring fills") {
  constexpr int writers = 3;
  constexpr std::uint64_t each = 100'000;
  const SharedRing shared;
  std::vector<std::jthread> threads;
  threads.reserve(writers);
  for (int writer = 0; writer < writers; ++writer) {
    threads.emplace_back([&, writer] {
      for (std::uint64_t number = 0; number < each; ++number)
        shared.ring.push(numbered(writer, number));
    });
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(100));

  std::map<int, std::uint64_t> next;
  std::uint64_t misplaced = 0;
  for (std::uint64_t count = 0; count < writers * each;) {
    Ring::Entry entry;
    if (!shared.ring.pop(entry, false)) continue;
    const auto& read = std::get<event::ClockRead>(entry.event);
    misplaced += read.time != next[entry.process]++ || read.overhead != ~read.time ? 1 : 0;
    ++count;
  }
  CHECK(misplaced == 0);
  CHECK_FALSE(shared.ring.abandoned());
}

TEST_CASE(
    "what a killed process sent is still there and a slot that it left empty is passed over") {
  const SharedRing shared;
  const pid_t writer = ::fork();
  if (writer == 0) {
    ::alarm(1);  // By then it is waiting for room, and holds a slot.
    std::signal(SIGALRM, SIG_DFL);
    for (std::uint64_t number = 0;; ++number) shared.ring.push(numbered(1, number));
  }
  ::waitpid(writer, nullptr, 0);

  Ring::Entry entry;
  std::uint64_t count = 0;
  while (shared.ring.pop(entry, false)) ++count;
  REQUIRE(count > 0);
  CHECK(std::get<event::ClockRead>(entry.event).time == count - 1);

  shared.ring.push(numbered(2, 0));
  CHECK_FALSE(shared.ring.pop(entry, false));
  REQUIRE(shared.ring.pop(entry, true));
  CHECK(entry.process == 2);
}
