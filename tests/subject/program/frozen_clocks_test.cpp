// The clocks of a program whose runs are to be compared.

#include "subject/program/events.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Ran run_frozen(const std::string& body) {
  need_program("g++");
  const Sandbox box;
  box.write("a.cpp", R"(#include <sys/time.h>
#include <unistd.h>
#include <condition_variable>
#include <cstdio>
#include <thread>
using namespace std::chrono;
extern "C" [[gnu::noipa]] long libcudart_static_time() { return time(nullptr) + 1; }
int main() {)" + body + "}");
  REQUIRE(box.execute({"g++", "-pthread", "a.cpp"}).code == 0);
  return box.execute({"env", std::string(freeze_variable) + "=1",
                      "LD_PRELOAD=" + (build_folder / "lib/culab/libculab-injected.so").string(),
                      "./a.out"});
}

}  // namespace

TEST_CASE("frozen clocks move by a millisecond for each reading but not for CUDA's runtime") {
  const Ran ran = run_frozen(R"(
    const auto start = steady_clock::now();
    const bool is_true = libcudart_static_time() > 1'700'000'100;
    timeval day;
    gettimeofday(&day, nullptr);
    const long date = time(nullptr);
    std::printf("%d %ld %ld %ld", is_true, day.tv_usec, date, (steady_clock::now() - start).count());
  )");
  CHECK(ran.text == "1 2000 1700000000 3000000");
}

TEST_CASE("sleeps and timed waits take their true time under frozen clocks") {
  const Ran ran = run_frozen(R"(
    std::this_thread::sleep_until(system_clock::now() + 300ms);
    for (const auto end = steady_clock::now() + 300ms; steady_clock::now() < end;) usleep(100000);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_for(lock, 300ms, [] { return false; });
  )");
  CHECK(ran.code == 0);
  CHECK(ran.seconds > 0.85);
  CHECK(ran.seconds < 10);
}
