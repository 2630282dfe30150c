// Tuning with real workers, on host variants whose times follow from their values.

#include <algorithm>
#include <csignal>

#include "store/journal.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string tune(const std::string& keys, const std::string& more = "variants: host") {
  return experiment("tunable",
                    "measure: {max_time: 20ms}, tune: {variant: host, " + keys + "}, " + more);
}

std::vector<Trial> trials_in(const Sandbox& box, const os::Path& folder = "out") {
  return row(box.results(folder), "host").tuning.value_or(Tuning{}).trials;
}

Params values(const std::string& name, std::int64_t value) {
  return {{name, value}};
}

std::size_t lines_in(const std::string& text) {
  return std::ranges::count(text, '\n');
}

}  // namespace

TEST_CASE("the winner is the variant's row, and the others keep the case's values") {
  const Sandbox box;
  const Ran ran =
      box.run(tune("over: {late: [0, 3, 6, 9]}",
                   "quick: true, variants: [host, other], params: {early: 2, kept: 1}, expect: "
                   "{variant: host, metric: culab.gain, at_least: 1}"));
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  const Run run = box.results();
  CHECK(row(run, "host").tuned == values("late", 3));
  CHECK(row(run, "host").verified);
  CHECK(row(run, "other").notes == Strings{"late is 0"});
  CHECK(run.open_trials.empty());
  CHECK_CONTAINS(ran.text, "Tuned, host does best with late = 3");
  CHECK_CONTAINS(box.read("out/report.md"), "```yaml\nparams: {early: 2, late: 3, kept: 1}\n```");
  REQUIRE(lines_in(box.read("out/trials.csv")) == 5);
  CHECK(trials_in(box).back().end == TrialEnd::dropped);
  // One for all trials and the race, one for the other variant, and one for the winner.
  CHECK(lines_in(box.read("log")) == 3);
}

TEST_CASE("a value that the plugin reads only once gets a set-up of its own") {
  const Sandbox box;
  REQUIRE(box.run(tune("over: {early: [2, 6], kept: [1, 5]}", "variants: host, params: {late: 3}"))
              .code == 0);
  CHECK(row(box.results(), "host").tuned == Params{values("early", 2)[0], values("kept", 1)[0]});
  for (const Trial& trial : trials_in(box)) {
    if (includes(trial.values, values("kept", 5))) CHECK(trial.seconds >= 0.024);
  }
}

TEST_CASE("the case's own values give no gain if they do other work, even when they are fastest") {
  const Ran ran = Sandbox().run(
      tune("over: {n: 2000, late: 0}", "variants: host, params: {early: 2, kept: 1, late: 3}"));
  CHECK_CONTAINS(ran.text, "untuned, it does a different amount of work");
}

TEST_CASE("faulty candidates are counted with their causes, and none wins or fails the run") {
  const Sandbox box;
  const Ran ran = box.run(tune("over: {flaw: [none, wrong, crash, hang, throws, overrun, tires]}"));
  INFO(ran.text);
  CHECK(ran.code == 0);
  CHECK(row(box.results(), "host").tuned == Params{{"flaw", "none"}});
  CHECK_CONTAINS(box.read("out/report.md"),
                 "Tried 7 of 7 candidates: 3 were wrong, 1 crashed, 1 hung and 1 failed.");
}

TEST_CASE("a case without a winner fails, and says why") {
  const Sandbox box;
  CHECK(box.run(tune("over: {flaw: [wrong, tires]}")).code == 1);
  CHECK_CONTAINS(row(box.results(), "host").message, "No candidate passed: 2 were wrong.");

  CHECK(box.run(tune("over: {late: [3]}, where: n > 1", "variants: host, params: {n: [1, 2]}"))
            .code == 1);
  CHECK_CONTAINS(box.results().results.at(0).message, "'where' leaves none of the 1 combination");
  CHECK(box.results().results.at(1).status == Status::ok);
}

TEST_CASE("an interrupted search gives its best so far, and is resumed without repeats") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Sandbox box;
  box.write("config.yaml",
            tune("over: {late: {from: 0, to: 11, step: 1}, early: [1, 2]}, budget: 20"));
  os::Process process(box.command({box.program, "run", "config.yaml", "--out", "out"}));
  REQUIRE(eventually([&] { return lines_in(box.read("out/journal.jsonl")) > 4; }));
  process.signal(signal);
  finish(process);
  if (signal == SIGINT) CHECK_CONTAINS(box.read("out/report.md"), "the best of `host` so far is");

  const std::vector<OpenTrial> before = parse_journal(box.read("out/journal.jsonl")).open_trials;
  REQUIRE(box.culab({"run", "config.yaml", "--out", "out", "--resume"}).code == 0);
  const std::vector<Trial> after = trials_in(box);
  REQUIRE(after.size() == 20);
  for (std::size_t i = 0; i < before.size(); ++i) {
    CHECK(after[i].seconds == before[i].trial.seconds);
    CHECK(std::ranges::count(after, after[i].values, &Trial::values) == 1);
  }
}

TEST_CASE("a search ends with its time, and shards of it merge") {
  const Sandbox box;
  box.write("config.yaml", tune("over: {late: {from: 0, to: 20, step: 1}, kept: {from: 0, to: 9, "
                                "step: 1}}, budget: 100ms",
                                "variants: host, params: {n: [1, 2]}"));
  for (const std::string shard : {"1", "2"})
    REQUIRE(box.culab({"run", "config.yaml", "--shard", shard + "/2", "--out", shard}).code == 0);
  REQUIRE(box.culab({"merge", "1", "2", "--out", "all"}).code == 0);
  CHECK(trials_in(box, "all").size() < 200);
  CHECK(lines_in(box.read("all/trials.csv")) ==
        1 + trials_in(box, "1").size() + trials_in(box, "2").size());
}

TEST_CASE("a plain sweep names its best values, among cases of the same work") {
  const Sandbox box;
  const Ran ran = box.run(experiment("tunable",
                                     "variants: host, measure: {max_time: 200ms}, params: {late: "
                                     "[3, 9], early: 2, kept: 1, n: [1, 2]}"));
  CHECK((contains(ran.text, "Where n = 1, host does best with late = 3, ") ||
         contains(ran.text, "Where n = 2, host does best with late = 3, ")));
  CHECK_CONTAINS(ran.text, "faster than with late = 9");
}

TEST_CASE("an expectation cannot ask about a candidate") {
  const Ran ran = Sandbox().run(
      tune("over: {late: [1, 3]}",
           "variants: host, params: {late: 1}, expect: [{where: {late: 1}, status: ok}]"));
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text, "'late' is tuned");
}
