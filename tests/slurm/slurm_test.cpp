// These run beside the cluster that tests/slurm/cluster starts.

#include <csignal>

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// Eight cases in two shards.
std::string config(const std::string& delay, const std::string& slurm = "time: 5min") {
  return experiment("misbehave",
                    "quick: true, variants: good, params: {n: {from: 1, to: 8, step: 1}, timed: "
                    "false, delay: " +
                        delay + "}, expect: [{status: ok}]") +
         "slurm: {shards: 2, " + slurm + "}\n";
}

Strings submit(const Sandbox& box, const std::string& flag = "--force") {
  return {box.program, "run", "config.yaml", "--slurm", "--out", "out", flag};
}

void await_first_result(const Sandbox& box, const std::string& shard) {
  REQUIRE(eventually(
      [&] { return contains(box.read("out/shards/" + shard + "/journal.jsonl"), "{\"result\""); }));
}

std::size_t times_run(const Sandbox& box, int n) {
  std::size_t count = 0;
  for (const std::string& line : split(box.read("log"), '\n'))
    count += line.starts_with("case " + std::to_string(n) + " ") ? 1 : 0;
  return count;
}

void require_whole(const Sandbox& box) {
  const Run run = box.results();
  REQUIRE((!run.partial && run.results.size() == 8));
  REQUIRE(run.expectations.at(0).verdict == Fulfilment::held);
  REQUIRE((times_run(box, 1) == 1 && times_run(box, 2) == 1));
}

}  // namespace

TEST_CASE("shards run as an array and config text reaches no shell") {
  const Sandbox box;
  const std::string name = "it's $(touch owned) %j.yaml", out = "o '%j' `touch owned`";
  box.write(name, config("0s", "partition: test, options: ['--comment=$(touch owned); x']"));
  const Ran ran =
      box.culab({"run", name, "--slurm", "--out", out, "--set", "setup=fine # $(touch owned)"});
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  CHECK(box.results(out).results.size() == 8);
  CHECK_CONTAINS(box.read(out + "/shards/2.log"), "4 ok");
  CHECK_FALSE(exists(box / "owned"));
}

TEST_CASE("a cancelled task loses nothing and only it is submitted again") {
  const Sandbox box;
  box.write("config.yaml", config("700ms"));
  os::Process submitter(box.command(submit(box)));
  await_first_result(box, "2");
  box.execute({"scancel", box.read("out/shards/job") + "_2"});
  CHECK(finish(submitter).code == 1);
  CHECK(box.results().partial);
  CHECK(box.results().results.size() >= 5);

  const std::string first_log = box.read("out/shards/1.log");
  CHECK(box.execute(submit(box, "--resume")).code == 0);
  CHECK(box.read("out/shards/1.log") == first_log);
  require_whole(box);
}

TEST_CASE("a requeued task goes on where it was") {
  const Sandbox box;
  box.write("config.yaml", config("700ms"));
  os::Process submitter(box.command(submit(box)));
  await_first_result(box, "2");
  const std::string task = box.read("out/shards/job") + "_2";
  REQUIRE(box.execute({"scontrol", "requeue", task}).code == 0);
  // Slurm holds a requeued task back for two minutes unless told otherwise. It must not start
  // in the second in which its old credential was revoked.
  REQUIRE(eventually([&] {
    return contains(box.execute({"squeue", "--jobs=" + task, "--format=%T"}).text, "PENDING");
  }));
  box.execute({"scontrol", "update", "jobid=" + task, "starttime=now+3"});
  CHECK(finish(submitter).code == 0);
  require_whole(box);
}

TEST_CASE("Ctrl-C cancels the array") {
  const Sandbox box;
  box.write("config.yaml", config("2s"));
  os::Process submitter(box.command(submit(box)));
  await_first_result(box, "1");
  submitter.signal(SIGINT);
  CHECK(finish(submitter).code == 130);
  CHECK(eventually([&] { return box.execute({"squeue", "--noheader"}).text.empty(); }));
  CHECK(box.results().partial);
  CHECK(times_run(box, 7) == 0);
}

TEST_CASE("resuming picks up the job of a submitter that was killed") {
  const Sandbox box;
  box.write("config.yaml", config("500ms"));
  {
    const os::Process submitter(box.command(submit(box)));
    await_first_result(box, "1");
  }
  CHECK(box.execute(submit(box, "--resume")).code == 0);
  require_whole(box);
}

TEST_CASE("each shard tunes its own cases") {
  const Sandbox box;
  box.write("config.yaml", experiment("tunable",
                                      "variants: host, params: {early: [1, 2]}, measure: "
                                      "{max_time: 20ms}, tune: {over: {late: [3, 9]}}") +
                               "slurm: {shards: 2, time: 5min}\n");
  const Ran ran = box.execute(submit(box));
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  const Run run = box.results();
  REQUIRE(run.results.size() == 2);
  for (const Result& result : run.results) CHECK(plain_value(result.tuned.at(0).value) == "3");
  CHECK(split(box.read("out/trials.csv"), '\n').size() == 5);
}

TEST_CASE("a job that sbatch refuses is a usage error") {
  const Sandbox box;
  const Ran ran = box.run(config("0s", "partition: nowhere"), {"--slurm"});
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text, "partition");
  box.write("config.yaml", config("0s"));
  CHECK(box.culab({"run", "config.yaml", "--slurm", "--out", "out"}).code == 0);
}

TEST_CASE("more shards than the cluster's MaxArraySize get a message that says so") {
  const Sandbox box;
  const Ran ran =
      box.run(experiment("misbehave", "variants: good, params: {n: {from: 1, to: 1001, step: 1}}") +
                  "slurm: {shards: 1001}\n",
              {"--slurm"});
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text,
                 "an array of 1001 shards. Set 'shards' below this cluster's MaxArraySize");
}
