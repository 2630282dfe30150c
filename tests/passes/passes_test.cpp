// Repeats and passes, with no process.

#include "passes/passes.hpp"
#include "build/toolkit.hpp"
#include "passes/examine.hpp"
#include "support/samples.hpp"
#include "support/scripted.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// The rows of variants a and b, after those passes.
std::vector<Evidence> examined(ScriptedExecutor& executor, const std::string& keys,
                               const Passes& passes = {}) {
  const Experiment asked = plan_of(experiment("demo", keys)).steps.at(0).experiment;
  return examine(asked, executor, {.variants = {"a", "b"}, .measure = asked.measure}, passes).rows;
}

}  // namespace

TEST_CASE("repeats have fresh processes, and give one time and one mean of each metric") {
  double process = 0;
  ScriptedExecutor executor([&](const Job&, const std::string& variant, Attempt& attempt) {
    if (variant == "a") ++process;
    Evidence& row = attempt.rows.emplace_back(timed_row(variant, process));
    row.metrics = {{"steady", 0.1}, {"rising", process}};
    if (process == 2) row.metrics["seldom"] = 1;
    if (process < 3) row.not_checked = {{"metric", "Its value", "nothing fits."}};
    if (process == 2 && variant == "b") row = {variant, {{Symptom::wrong_value}}};
  });
  const std::vector<Evidence> rows = examined(executor, "measure: {repeats: 3}");
  CHECK(executor.log == Strings{"measure a b", "untraced a b", "untraced a"});
  CHECK(rows.at(0).seconds.value().estimate == 2);
  CHECK(rows[0].timing.value().processes == 3);
  CHECK(rows[0].timing.value().samples == 30);
  CHECK(rows[0].metrics == std::map<std::string, double>{{"rising", 2}, {"steady", 0.1}});
  REQUIRE(rows[0].ranges.size() == 1);
  CHECK((rows[0].ranges[0].least == 1 && rows[0].ranges[0].most == 3));
  CHECK(gaps_of(rows[0]) == "Its value: in repeat 1, nothing fits.\n");
  CHECK(find_failure(rows.at(1)) != nullptr);
}

TEST_CASE("a traced repeat is left out of the time, and an interrupted one keeps those before it") {
  int process = 0;
  ScriptedExecutor executor([&](const Job&, const std::string& variant, Attempt& attempt) {
    if (variant == "a") ++process;
    Evidence& row = attempt.rows.emplace_back(timed_row(variant, process));
    row.timing.value().traced = process == 1;
    if (process == 4) row = {variant, {{Symptom::interrupted}}};
  });
  const Evidence row = examined(executor, "measure: {repeats: 9}").at(0);
  CHECK(process == 4);
  CHECK(row.seconds.value().estimate == 2.5);
  CHECK_FALSE(row.timing.value().traced);
  CHECK(find_incident(row, Symptom::interrupted) != nullptr);
}

TEST_CASE("a suspicion of a cached answer stands only if the first run reads its inputs") {
  ScriptedExecutor executor([](const Job& job, const std::string& variant, Attempt& attempt) {
    Evidence& row = attempt.rows.emplace_back(timed_row(variant));
    if (job.mode == Mode::measure) row.suspicion = Incident{Symptom::cached_answer};
    if (job.mode == Mode::decoy && variant == "a") row.incidents = {{Symptom::ignores_inputs}};
  });
  const auto rows = examined(executor, "timeout: 1s", {.after_measuring = {confirm_suspicions}});
  CHECK(rows.at(0).incidents.empty());
  CHECK(rows.at(1).incidents == std::vector<Incident>{{Symptom::cached_answer}});
}

TEST_CASE("only a thorough check runs each variant alone, and a skip there is a gap") {
  ScriptedExecutor executor([](const Job& job, const std::string& variant, Attempt& attempt) {
    const Incident alone{variant == "a" ? Symptom::wrong_value : Symptom::cannot_run, "Why."};
    attempt.rows.push_back(job.mode == Mode::verify ? Evidence{variant, {alone}}
                                                    : timed_row(variant));
  });
  const Passes passes{.after_measuring = {verify_alone}};
  CHECK(examined(executor, "thorough: false", passes).at(0).incidents.empty());
  const auto rows = examined(executor, "thorough: true", passes);
  CHECK(rows.at(0).incidents ==
        std::vector<Incident>{{Symptom::wrong_value, "Why.", "", Occasion::alone}});
  CHECK(rows.at(1).incidents.empty());
  CHECK(rows[1].not_checked ==
        std::vector<Gap>{
            {"alone", "Whether it is right when it runs alone in a fresh process", "Why."}});
}

TEST_CASE("counters are read in one job, and a crash there costs only the counters") {
  ScriptedExecutor executor([](const Job& job, const std::string& variant, Attempt& attempt) {
    if (job.mode == Mode::explain && variant == "b") {
      attempt.lost = Incident{Symptom::process_died, "It crashed."};
      return;
    }
    Evidence& row = attempt.rows.emplace_back(timed_row(variant));
    row.timing.value().census = Census{.launches = 1, .kernels = {{"k"}}};
    if (job.mode == Mode::explain) row.profiles = {{.counters = {.cycles = 1}}};
  });
  const auto rows = examined(executor, "explain: true", {.after_measuring = {read_counters}});
  CHECK(executor.log == Strings{"measure a b", "explain a b"});
  CHECK(rows.at(0).profiles.size() == 1);
  CHECK(rows[0].not_checked.empty() == find_cuda_tool("nvdisasm").has_value());
  CHECK(find_failure(rows.at(1)) == nullptr);
  CHECK(rows[1].not_checked ==
        std::vector{counters_gap("it failed while the counters were read. It crashed.")});
}

TEST_CASE("what a pass finds before the measuring stays with the row") {
  ScriptedExecutor executor([](const Job&, const std::string& variant, Attempt& attempt) {
    attempt.rows.push_back(timed_row(variant));
  });
  const Pass early = [](Bench& bench) {
    bench.run(bench.job_for(bench.rows.at(1), Mode::bare, "early"));
    return std::vector<Evidence>{{"b", {{Symptom::poison_matters}}}};
  };
  const auto rows = examined(executor, "timeout: 1s", {.before_measuring = {early}});
  CHECK(executor.log == Strings{"bare b", "measure a b"});
  CHECK((rows.at(0).incidents.empty() && rows.at(1).incidents.size() == 1 && rows[1].seconds));
}
