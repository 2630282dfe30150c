// Several cards, shards, and merging.

#include <algorithm>
#include <random>
#include <set>

#include "base/error.hpp"
#include "build/catalog.hpp"
#include "config/config.hpp"
#include "judge/judge.hpp"
#include "model/json.hpp"
#include "report/report.hpp"
#include "run/runner.hpp"
#include "space/shards.hpp"
#include "store/merge.hpp"
#include "subject/kinds.hpp"
#include "subject/subject.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const std::string seven_cases = experiment(
    "misbehave",
    "quick: true, variants: [good, idle], params: {n: {from: 1, to: 7, step: 1}, timed: false, "
    "delay: 20ms}, "
    "expect: [{variant: idle, status: wrong}, {where: {n: 5}, variant: good, metric: answer, "
    "equals: 42}]");

std::string from_answers(const std::string& report) {
  return report.substr(report.find("## Answers"));
}

/// Each lane has a log of its own, named "0" and "1".
Run run_in_two_lanes(const Sandbox& box, const std::string& text) {
  Catalog catalog({fixture_plugins});
  Plan plan = config::read_config({"c", text}, subject_kinds([&](const PluginRequest& request) {
                                    return catalog.find(request, ".");
                                  }));
  for (Step& step : plan.steps) step.subject->build(step, catalog);
  const RunSettings settings{.lanes = {{"MISBEHAVE_LOG=" + (box / "0").string()},
                                       {"MISBEHAVE_LOG=" + (box / "1").string()}}};
  Journal journal(box / "out", begin_run(plan, settings), Reuse::refuse);
  run_cases(plan, settings, journal, {});
  return journal.run();
}

}  // namespace

TEST_CASE("devices count within CUDA_VISIBLE_DEVICES") {
  using Lanes = std::vector<Strings>;
  CHECK(choose_lanes("all", 2, "") ==
        Lanes{{"CUDA_VISIBLE_DEVICES=0"}, {"CUDA_VISIBLE_DEVICES=1"}});
  CHECK(choose_lanes("1, 0", 2, "GPU-aa,5") ==
        Lanes{{"CUDA_VISIBLE_DEVICES=5"}, {"CUDA_VISIBLE_DEVICES=GPU-aa"}});
  CHECK(choose_lanes("all", 0, "") == Lanes{{}});
  for (const char* wrong : {"2", "0,0", "x", ","})
    CHECK_THROWS_AS(choose_lanes(wrong, 2, ""), UsageError);
}

TEST_CASE("lanes share the cases and keep the variants of each together") {
  const Sandbox box;
  Run run = run_in_two_lanes(box, seven_cases);
  const std::size_t first = split(box.read("0"), '\n').size(),
                    second = split(box.read("1"), '\n').size();
  CHECK((first > 0 && second > 0 && first + second == 7));
  judge(run);
  CHECK(run.results.size() == 14);
  CHECK_CONTAINS(render_report(run).at("report.md"), "shared its CPUs, memory and buses");
}

TEST_CASE("lanes tune their cases at once") {
  const Sandbox box;
  const Run run = run_in_two_lanes(
      box, experiment("tunable",
                      "variants: host, params: {early: [1, 2, 3, 4]}, measure: {max_time: 20ms}, "
                      "tune: {over: {late: [3, 9]}}"));
  CHECK_FALSE((box.read("0").empty() || box.read("1").empty()));
  REQUIRE(run.results.size() == 4);
  for (const Result& result : run.results) {
    CHECK(plain_value(result.tuned.at(0).value) == "3");
    CHECK(result.tuning.value_or(Tuning{}).trials.size() == 2);
  }
}

TEST_CASE("merged shards give the report of one run") {
  const Sandbox box;
  REQUIRE(box.run(seven_cases).code == 0);
  for (const std::string shard : {"1", "2", "3"})
    REQUIRE(box.culab({"run", "config.yaml", "--shard", shard + "/3", "--out", shard}).code == 0);
  CHECK(box.results("1").expectations.at(0).verdict == Fulfilment::not_checked);
  CHECK(box.culab({"merge", "3", "1/results.json", "2", "--out", "all"}).code == 0);
  CHECK(from_answers(box.read("all/report.md")) == from_answers(box.read("out/report.md")));
  CHECK(box.read("all/results.csv") == box.read("out/results.csv"));

  const Ran gap = box.culab({"merge", "1", "--out", "gap"});
  CHECK(gap.code == 1);
  CHECK_CONTAINS(gap.text, "missing or did not finish: 2-3");
  CHECK_CONTAINS(box.read("gap/report.md"), "missing or did not finish: 2-3");
  CHECK_CONTAINS(box.culab({"merge", "gap", "2", "3", "--out", "x"}).text,
                 "give those shards in its place");
  CHECK_CONTAINS(box.culab({"merge", "1", "1", "--out", "x"}).text, "both shard 1");
  box.culab({"run", "config.yaml", "--shard", "2/3", "--out", "other", "--set", "delay=0s"});
  const Ran foreign = box.culab({"merge", "1", "other", "--out", "x"});
  CHECK(foreign.code == 2);
  CHECK_CONTAINS(foreign.text, "another config");
  CHECK(box.culab({"run", "config.yaml", "--shard", "0/3"}).code == 2);
}

TEST_CASE("whole runs from different cards stand side by side") {
  const Run first = run_of(experiment("demo", "variants: [a, b], params: {n: [1, 2, 3]}"));
  Run second = first;
  second.machine.cards[0].id = "c2";
  second.machine.cards[0].name = "Other";
  for (Result& result : second.results) {
    std::tie(result.gpu, result.card) = std::pair("Other", "c2");
    set_time(result, 10 * seconds_of(result));
  }
  Run run = merge({{"first", first}, {"second", second}, {"third", first}});
  CHECK(merge({{"merged", run}, {"fourth", first}}).results.back().gpu == "Card (3)");
  judge(run);
  CHECK(run.machine.gpu == "Card, Other");
  for (const Result& result : run.results)
    CHECK(result.metrics.at("speedup") == (result.variant == "b" ? 2 : 1));
  const Files files = render_report(run);
  CHECK_CONTAINS(files.at("report.md"), "| 1.00 µs ± 0.1% | 1.00 µs ± 0.1% | 10.0 µs ± 0.1% |");
  CHECK_CONTAINS(files.at("report.md"), "On Other, `b` is fastest in every case.");
  for (const char* line : {">a, Card<", ">a, Card (2)<", ">b, Other<"})
    CHECK_CONTAINS(files.at("charts/01-time-against-n.svg"), line);
}

TEST_CASE("every case goes to one shard and each shard gets its share of the large ones") {
  std::mt19937 random(9);
  for (int i = 0; i < 40; ++i) {
    const std::size_t shards = 2 + random() % 6, rounds = 1 + random() % 8, earlier = random() % 9;
    const Step step =
        plan_of(experiment("demo", "params: {y: {from: 1, to: " + std::to_string(rounds) +
                                       ", step: 1}, n: [1e2, 1e3, 1e4, 1e5]}"))
            .steps.at(0);
    std::set<std::size_t> all;
    for (std::size_t index = 1; index <= shards; ++index) {
      const Shard shard{index, shards};
      const auto mine = deal(step, earlier, shard);
      all.insert(mine.begin(), mine.end());
      REQUIRE(mine.size() == shard.share_of(earlier + 4 * rounds) - shard.share_of(earlier));
      const std::size_t largest =
          std::ranges::count_if(mine, [](std::size_t one) { return one % 4 == 3; });
      REQUIRE(largest <= (rounds + shards - 1) / shards);
    }
    REQUIRE(all.size() == 4 * rounds);
  }
}

TEST_CASE("stored shards that were dealt in turn merge with each other and with no others") {
  const Sandbox box;
  box.write("config.yaml", seven_cases);
  const auto mark_as_dealt_in_turn = [&](const std::string& shard) {
    Run run = box.results(shard);
    run.dealing = Dealing::turn;
    box.write(shard + "/results.json", format_results(run));
  };
  for (const std::string shard : {"1", "2"})
    box.culab({"run", "config.yaml", "--shard", shard + "/2", "--out", shard});
  mark_as_dealt_in_turn("1");
  CHECK(box.culab({"merge", "1", "2", "--out", "all"}).code == 2);
  mark_as_dealt_in_turn("2");
  CHECK(box.culab({"merge", "1", "2", "--out", "all"}).code == 0);
  CHECK(box.results("all").results.size() == 14);
}

TEST_CASE("other words or Slurm settings block neither resuming nor merging") {
  const Sandbox box;
  const auto config = [](const std::string& word, const std::string& time) {
    return "title: " + word + "\nslurm: {shards: 2, time: " + time + "}\n" +
           experiment("misbehave",
                      "question: " + word +
                          ", quick: true, variants: good, params: {n: [1, 2], timed: false}");
  };
  box.run(config("Old", "10min"), {"--shard", "1/2"});
  box.write("config.yaml", config("New", "30min"));
  box.culab({"run", "config.yaml", "--shard", "2/2", "--out", "2"});
  CHECK(box.culab({"merge", "out", "2", "--out", "all"}).code == 0);
  CHECK(box.culab({"run", "config.yaml", "--shard", "1/2", "--out", "out", "--resume"}).code == 0);
  CHECK(box.results().title == "New");
  CHECK(split(box.read("log"), '\n').size() == 2);

  box.write("config.yaml",
            experiment("misbehave", "variants: good, params: {n: [1, 3], timed: false}"));
  CHECK(box.culab({"run", "config.yaml", "--shard", "1/2", "--out", "out", "--resume"}).code == 2);
}
