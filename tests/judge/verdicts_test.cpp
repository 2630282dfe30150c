// From evidence to a status, findings and the tick.

#include <random>

#include "judge/grade.hpp"
#include "judge/judge.hpp"
#include "model/json.hpp"
#include "support/samples.hpp"
#include "support/snapshot.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run one_row(const std::string& keys = "timeout: 1s") {
  return run_of(experiment("demo", "variants: a, " + keys));
}

Grade grade_after(const std::function<void(Result&)>& change,
                  const std::string& keys = "timeout: 1s") {
  Run run = one_row(keys);
  change(run.results[0]);
  judge(run);
  return grade_of(run, run.experiments[0]).grade;
}

}  // namespace

TEST_CASE("each symptom has its status and its finding") {
  std::string told;
  const auto tell = [&](Symptom symptom, Occasion occasion) {
    Run run = one_row();
    Result& row = run.results[0];
    row.incidents = {{symptom, "The facts.", "", occasion}};
    judge(run);
    CHECK(row.seconds.has_value() == (row.status == Status::ok));
    CHECK((row.status == Status::ok) == !is_final(symptom));
    told += std::string(name_of(symptom)) + " -> " + std::string(name_of(row.status)) + "\n" +
            findings_of(row);
  };
  for (const std::string_view name : names_of(Symptom{}))
    tell(from_name<Symptom>(name).value(), Occasion::first_run);
  tell(Symptom::wrong_value, Occasion::later_run);
  tell(Symptom::wrong_value, Occasion::alone);
  tell(Symptom::overrun, Occasion::later_run);
  check_snapshot("symptoms", told);
}

TEST_CASE("a tick needs nothing found and every check of the level made") {
  const auto with_gap = [](bool optional) {
    return [optional](Result& row) {
      row.not_checked = {{"memcheck", "Accesses", "no time.", optional}};
    };
  };
  const auto with = [](Symptom symptom) {
    return [symptom](Result& row) { row.incidents = {{symptom}}; };
  };
  CHECK(grade_after([](Result&) {}) == Grade::tick);
  CHECK(grade_after(with_gap(true)) == Grade::tick);
  CHECK(grade_after(with_gap(false)) == Grade::not_checked);
  CHECK(grade_after(with(Symptom::cannot_run)) == Grade::not_checked);
  CHECK(grade_after([](Result& row) {
          row.incidents = {{Symptom::interrupted}};
          row.seconds.reset();
        }) == Grade::not_checked);
  CHECK(grade_after(with(Symptom::left_processes)) == Grade::tick);
  CHECK(grade_after(with(Symptom::loose_tolerance)) == Grade::warning);
  CHECK(grade_after([](Result& row) { row.timing.value().samples = 1; }) == Grade::warning);
  CHECK(grade_after(with(Symptom::overrun)) == Grade::failed);
  const auto wide = [](Result& row) {
    set_time(row, 1e-6, 0.2);
    row.timing.value().converged = false;
  };
  CHECK(grade_after(wide) == Grade::tick);
  CHECK(grade_after(wide, "expect: [{metric: time, at_most: 1.1us}]") == Grade::warning);

  CHECK(grade_after(with(Symptom::loose_tolerance),
                    "accept: [{finding: weak_check, why: known}]") == Grade::tick);
  CHECK(grade_after(with(Symptom::overrun), "expect: [{finding: out_of_bounds}]") ==
        Grade::as_expected);
  CHECK(grade_after(with_gap(false), "expect: [{finding: unchecked}]") == Grade::as_expected);
  CHECK(grade_after([](Result&) {}, "expect: [{finding: unchecked}]") == Grade::failed);
}

TEST_CASE("a run with rows missing, or for a profiler, gets no tick") {
  Run run = run_of(experiment("demo", "variants: [a, b]"));
  Run profiled = run;
  profiled.options = {"--profile"};
  run.results.pop_back();
  run.partial = true;
  CHECK(grade_of(run, run.experiments[0]).grade == Grade::not_checked);
  run.results.clear();
  run.partial = false;
  run.shard = {2, 2};
  CHECK(grade_of(run, run.experiments[0]).grade == Grade::not_checked);
  CHECK(grade_of(run, run.experiments[0]).reason == "");
  CHECK(grade_of(profiled, profiled.experiments[0]).grade == Grade::not_checked);
}

TEST_CASE("stored evidence gives the same verdicts however often it is judged") {
  std::mt19937 random(27);
  for (int round = 0; round < 200; ++round) {
    Run run = run_of(experiment("demo", "params: {n: [1, 2]}"));
    for (Result& row : run.results) {
      for (auto count = random() % 3; count > 0; --count)
        row.incidents.push_back({static_cast<Symptom>(random() % names_of(Symptom{}).size()),
                                 "Seen.", "", static_cast<Occasion>(random() % 3)});
      const Complaint complaint{.what = "Bad",
                                .thread = "thread 0",
                                .location = "k.cu:7",
                                .kind = static_cast<FindingKind>(3 + random() % 5),
                                .doubtful = random() % 2 == 0};
      if (random() % 3 == 0) row.diagnoses = {{SanitizerTool::memcheck, {complaint}}};
      row.timing.value().throttled = random() % 2;
    }
    judge(run);
    const std::string stored = format_results(run);
    Run again = to_judge_again(parse_results(stored));
    judge(again);
    REQUIRE(format_results(again) == stored);
  }
}

TEST_CASE("a later release's finding is no damage, and its verdict stands") {
  Run run = one_row();
  run.results[0].incidents = {{Symptom::loose_tolerance, "Something new."}};
  judge(run);
  run.results[0].rules = rules_version + 1;
  std::string stored = format_results(run);
  for (const std::string word : {"loose_tolerance", "weak_check", "verification"})
    stored.replace(stored.find(word), word.size(), "not_invented_yet");

  Run later = parse_results(stored);
  judge(later);
  CHECK(later.results.at(0).findings.at(0).kind == FindingKind::unknown);
  CHECK(later.results[0].findings[0].message == "Something new.");
  CHECK(grade_of(later, later.experiments[0]).grade == Grade::warning);
}
