#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "store/journal.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const std::string twelve_cases =
    experiment("misbehave",
               "quick: true, variants: [good, also_good], params: {n: {from: 1, "
               "to: 12, step: 1}, timed: false, delay: 2ms}");

std::string slow_second_case(const std::string& plugin) {
  return experiment(plugin,
                    "quick: true, variants: good, params: {timed: false, delay: [0s, 1h, 1ms]}");
}

/// Starts a run and returns once its second case is under way.
std::unique_ptr<os::Process> start_slow_run(const Sandbox& box) {
  auto process = std::make_unique<os::Process>(
      box.command({box.program, "run", "config.yaml", "--out", "out"}));
  REQUIRE(eventually([&] { return split(box.read("log"), '\n').size() == 2; }));
  return process;
}

std::string last_worker(const Sandbox& box) {
  return split(split(box.read("log"), '\n').back(), ' ').back();
}

}  // namespace

TEST_CASE("an interruption reports what finished and leaves no process") {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Sandbox box;
    box.write("config.yaml", slow_second_case("misbehave"));
    const auto process = start_slow_run(box);
    process->signal(signal);
    CHECK(finish(*process).code == 130);
    CHECK_FALSE(group_is_alive(last_worker(box)));
    CHECK(box.results().partial);
    CHECK(box.results().results.size() == 1);
    CHECK_CONTAINS(box.read("out/report.md"), "This run is partial");
  }
}

TEST_CASE("a forced run that is stopped before any result keeps the earlier ones") {
  const Sandbox box;
  box.run(twelve_cases);
  const std::string earlier = box.read("out/results.json");
  box.write("config.yaml", experiment("misbehave", "variants: hang"));
  os::Process process(box.command({box.program, "run", "config.yaml", "--out", "out", "--force"}));
  REQUIRE(eventually([&] { return contains(box.read("log"), "hanging"); }));
  process.signal(SIGINT);
  CHECK(finish(process).code == 130);
  CHECK(box.read("out/results.json") == earlier);
}

TEST_CASE("a damaged journal names the line whose removal mends it") {
  const Sandbox box;
  box.write("config.yaml", slow_second_case("misbehave"));
  start_slow_run(box)->signal(SIGKILL);
  const std::string sound = box.read("out/journal.jsonl");
  box.write("out/journal.jsonl", sound + "{\"resu\n");
  CHECK_CONTAINS(box.culab({"report", "out"}).text, "line 3 cannot be read; delete that line");
  box.write("out/journal.jsonl", sound);
  CHECK(box.culab({"report", "out"}).code == 0);
}

TEST_CASE("a worker dies with a runner that is killed") {
  const Sandbox box;
  box.write("config.yaml", slow_second_case("misbehave"));
  start_slow_run(box)->signal(SIGKILL);
  CHECK(eventually([&] { return !group_is_alive(last_worker(box)); }));
}

TEST_CASE("a run killed at any moment resumes without measuring a finished case again") {
  const Sandbox box;
  const double whole = box.run(twelve_cases).seconds;
  std::mt19937 random(8);
  std::size_t caught_midway = 0;
  for (int i = 0; i < 50; ++i) {
    const std::string out = "killed" + std::to_string(i);
    {
      const os::Process process(box.command({box.program, "run", "config.yaml", "--out", out}));
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::uniform_real_distribution<>(0, 1.1 * whole)(random)));
    }
    const std::size_t finished = load_progress(box / out).value_or(Run{}).results.size() / 2;
    caught_midway += finished > 0 && finished < 12 ? 1 : 0;

    const Sandbox resumer;
    const Ran ran = resumer.culab({"run", box / "config.yaml", "--out", box / out, "--resume"});
    INFO(ran.text);
    REQUIRE(ran.code == 0);
    REQUIRE(split(resumer.read("log"), '\n').size() == 12 - finished);
    const Run run = box.results(out);
    REQUIRE((run.results.size() == 24 && !run.partial));
    REQUIRE(std::ranges::count(run.results, Status::ok, &Result::status) == 24);
  }
  CHECK(caught_midway > 0);
}

TEST_CASE("resuming refuses a changed config or plugin") {
  const Sandbox box;
  const std::string library = os::read_file(fixture_plugins / "misbehave.so");
  box.write("mine.so", library);
  box.run(experiment("mine.so", "variants: good, params: {timed: false}"));
  CHECK_CONTAINS(box.culab({"run", "config.yaml", "--out", "out", "--resume", "--set", "n=5"}).text,
                 "the config, or a flag");
  box.write("mine.so", library + "x");
  const Ran ran = box.culab({"run", "config.yaml", "--out", "out", "--resume"});
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text, "the plugin 'misbehave' has changed");
  CHECK(box.results().results.size() == 1);
}

TEST_CASE("two runs cannot write one folder") {
  const Sandbox box;
  box.write("config.yaml", slow_second_case("misbehave"));
  const auto first = start_slow_run(box);
  const Ran second = box.culab({"run", "config.yaml", "--out", "out", "--force"});
  CHECK(second.code == 2);
  CHECK_CONTAINS(second.text, "another culab is writing");
}

TEST_CASE("a forked child does not keep its parent's folder locked") {
  const Sandbox box;
  auto lock = os::try_lock_file(box / ".lock");
  REQUIRE(lock.has_value());
  const pid_t child = fork();
  REQUIRE(child >= 0);
  while (child == 0) pause();
  lock.reset();
  CHECK(os::try_lock_file(box / ".lock").has_value());
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST_CASE("a library replaced during a run is named as the cause") {
  const Sandbox box;
  const std::string library = os::read_file(fixture_plugins / "misbehave.so");
  box.write("mine.so", library);
  box.write("config.yaml", slow_second_case("mine.so"));
  const auto process = start_slow_run(box);
  box.write("mine.so", library);
  kill(std::stoi(last_worker(box)), SIGBUS);  // As when its pages are overwritten.
  CHECK(finish(*process).code == 1);
  const Run run = box.results();
  CHECK(run.results.at(0).status == Status::ok);
  CHECK_CONTAINS(run.results.at(1).message, "replaced or removed during the run");
  CHECK_CONTAINS(run.results.at(2).message, "replaced or removed during the run");
}

TEST_CASE("cases that lost their library are run on resuming") {
  const Sandbox box;
  box.write("mine.so", os::read_file(fixture_plugins / "misbehave.so"));
  box.write(
      "config.yaml",
      experiment("mine.so",
                 "quick: true, variants: good, params: {timed: false, delay: [0s, 2s, 1ms]}"));
  const auto process = start_slow_run(box);
  std::filesystem::rename(box / "mine.so", box / "away");
  REQUIRE(finish(*process).code == 1);
  std::filesystem::rename(box / "away", box / "mine.so");
  CHECK(box.culab({"run", "config.yaml", "--out", "out", "--resume"}).code == 0);
  CHECK(split(box.read("log"), '\n').size() == 3);
}

TEST_CASE("a disk that fills spoils no earlier result and the run can be resumed") {
  const Sandbox box;
  box.run(twelve_cases);
  const std::string earlier = box.read("out/results.json");
  // Writes fail past 8 KiB, which the journal reaches partway.
  const Ran full = box.execute(
      {"bash", "-c", R"(ulimit -f 8; exec "$0" run config.yaml --out out --force)", box.program});
  CHECK(full.code == 1);
  CHECK_CONTAINS(full.text, "cannot write out/journal.jsonl");
  CHECK(box.read("out/results.json") == earlier);
  CHECK(box.culab({"run", "config.yaml", "--out", "out", "--resume"}).code == 0);
  CHECK(box.results().results.size() == 24);

  const Ran unwritable = box.culab({"run", "config.yaml", "--out", "config.yaml/out"});
  CHECK(unwritable.code == 2);
  CHECK_CONTAINS(unwritable.text, "cannot write to config.yaml/out");
}

TEST_CASE("a write that fails only on closing or syncing loses nothing") {
  for (const std::string call : {"close", "fsync"}) {
    const Sandbox box;
    const std::string config = experiment("misbehave", "variants: good, params: {timed: false}");
    box.run(config);
    const std::string earlier = box.read("out/results.json");
    const Ran ran =
        box.execute({"env", "LD_PRELOAD=" + (fixture_plugins / "mocks/libfull_disk.so").string(),
                     "FAILING_CALL=" + call, "ASAN_OPTIONS=verify_asan_link_order=0", box.program,
                     "run", "config.yaml", "--set", "n=[1, 2]", "--out", "out", "--force"});
    CHECK(ran.code == 1);
    CHECK_CONTAINS(ran.text, "cannot write out/results.json: Disk quota exceeded");
    CHECK(box.read("out/results.json") == earlier);
    CHECK(box.results("out/journal.jsonl").results.size() == 2);
  }
}
