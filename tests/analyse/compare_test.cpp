// A comparison concludes that there is no regression only if it could have seen one.

#include "analyse/compare.hpp"

#include <fmt/format.h>
#include "model/json.hpp"

#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Run one_row() {
  Run run = run_of(experiment("demo", "variants: a, params: {n: 1000}"));
  run.results[0].work.bytes = 1e6;
  return run;
}

/// Why it cannot conclude that there is no regression.
std::string doubts_about(Run before, Run after) {
  for (Run* run : {&before, &after}) slim(run->results[0]);
  const Comparison comparison = compare(before, after, 0.02);
  CHECK(comparison.conclusion() ==
        (comparison.doubts.empty() ? Conclusion::no_regression : Conclusion::incomplete));
  return join(comparison.doubts, "\n");
}

/// Runs the config into the folder, and gives its rows one exact time.
void run_steadily(const Sandbox& box, const std::string& config, const std::string& folder,
                  const Strings& flags = {}) {
  box.write("c.yaml", config);
  REQUIRE(box.culab(concat({"run", "c.yaml", "--out", folder, "--force"}, flags)).code == 0);
  Run run = box.results(folder);
  for (Result& result : run.results) set_time(result, 1);
  box.write(folder + "/results.json", format_results(run));
}

}  // namespace

TEST_CASE("a time with many outliers shows only a large change, unless it has repeats") {
  const auto compared = [](double ratio, std::size_t outliers, int processes) {
    Run before = one_row(), after = one_row();
    for (Run* run : {&before, &after})
      run->results[0].timing = Timing{.samples = 20, .outliers = outliers, .processes = processes};
    set_time(before.results[0], 500e-6, 0.003);
    set_time(after.results[0], 500e-6 * ratio, 0.003);
    return compare(before, after, 0.02);
  };
  CHECK(compared(1.345, 5, 1).conclusion() == Conclusion::incomplete);
  CHECK(compared(0.8, 5, 1).count(Change::unclear) == 1);
  CHECK(compared(1, 5, 1).conclusion() == Conclusion::no_regression);
  CHECK(compared(2, 5, 1).conclusion() == Conclusion::regression);

  const Comparison steady = compared(1.345, 4, 1), repeated = compared(1.345, 5, 3);
  CHECK(steady.conclusion() == Conclusion::regression);
  CHECK_CONTAINS(join(steady.warnings, "\n"), "was timed on the CPU in a single process");
  CHECK(repeated.conclusion() == Conclusion::regression);
  CHECK(repeated.warnings.empty());
}

TEST_CASE("less work in less time is not called no regression") {
  Run after = one_row();
  CHECK(doubts_about(one_row(), after).empty());
  after.results[0].work.bytes /= 100;
  set_time(after.results[0], 1e-4);
  CHECK_CONTAINS(doubts_about(one_row(), after), "The work differs");
}

TEST_CASE("other data is not called no regression") {
  Run before = one_row(), after = one_row();
  before.experiments[0].files["in.npy"] = "1";
  after.experiments[0].files["in.npy"] = "2";
  CHECK(doubts_about(before, after) == "The data in in.npy differ.");
}

TEST_CASE("a debug build on either side is not called no regression") {
  Run built = one_row(), found = one_row();
  built.experiments[0].subject.build.debug = true;
  found.results[0].findings.push_back({FindingKind::debug_build, Severity::warning});
  CHECK_CONTAINS(doubts_about(built, one_row()), "A debug build of demo was timed in the old run");
  CHECK_CONTAINS(doubts_about(one_row(), found), "A debug build of demo was timed in the new run");
  CHECK_CONTAINS(doubts_about(built, found), "in both runs");
}

TEST_CASE("a rise that is too uncertain to judge is not called no regression") {
  for (const double rise : {0.01, 0.1, 0.29}) {
    Run after = one_row();
    set_time(after.results[0], 1e-3 * (1 + rise), 0.3);
    CHECK_CONTAINS(doubts_about(one_row(), after), fmt::format("changed by +{:.1f}%", 100 * rise));
  }
  Run within_threshold = one_row(), fell = one_row();
  set_time(within_threshold.results[0], 1.01e-3);
  set_time(fell.results[0], 0.9e-3, 0.1);
  CHECK(doubts_about(one_row(), within_threshold).empty());
  CHECK(doubts_about(one_row(), fell).empty());
}

TEST_CASE("other piped input, or tracing on one side, is not called no regression") {
  const auto with = [](const Observed& observed) {
    Run run = one_row();
    run.results[0].program = observed;
    run.results[0].output_digests = OutputDigests{};
    return run;
  };
  const Run piped = with({.input = PipedInput{4, "ab"}});
  CHECK(doubts_about(piped, piped).empty());
  for (const Run& other : {with({.input = PipedInput{4, "cd"}}), with({})})
    CHECK(doubts_about(piped, other) == "The standard input of demo differs.");
  Run traced = with({});
  traced.results[0].timing.value().traced = true;
  CHECK_CONTAINS(doubts_about(traced, with({})), "timed in the old run only");
}

TEST_CASE("compare --strict fails, and says why, if a program was given something else") {
  const auto config = [](const std::string& keys) {
    return "experiments: [{program: 'true', outputs: [], " + keys +
           "}, {program: echo, outputs: []}]";
  };
  const std::string first = "args: [-n, 100], stdin: a, env: {A: 1, B: 2}";
  for (const Strings& flags : {Strings{}, Strings{"--only", "true"}}) {
    const Sandbox box;
    run_steadily(box, config(first), "old", flags);
    run_steadily(box, config("env: {B: '2', A: 1}, stdin: a, args: ['-n', 100]"), "new", flags);
    // One run of a program cannot rule out a slow-down of under 10%.
    CHECK(box.culab({"compare", "old", "new", "--strict"}).code == 3);
    CHECK(box.culab({"compare", "old", "new", "--strict", "--threshold", "15%"}).code == 0);

    for (const auto& [keys, why] : {words("args: [-n, 1], stdin: a, env: {A: 1, B: 2}",
                                          "The arguments of true differ: -n 100, then -n 1."),
                                    words("args: [-n, 100], stdin: b, env: {A: 1, B: 2}",
                                          "The standard input of true differs."),
                                    words("args: [-n, 100], stdin: a, env: {A: 1}",
                                          "The environment variables of true differ.")}) {
      run_steadily(box, config(std::string(keys)), "new", flags);
      const Ran ran = box.culab(
          {"compare", "old", "new", "--strict", "--threshold", "15%", "--out", "c", "--force"});
      CHECK(ran.code == 3);
      CHECK_CONTAINS(ran.text, why);
      CHECK_CONTAINS(box.read("c/report.md"), why);
      CHECK_CONTAINS(box.read("c/report.md"), "A regression cannot be ruled out");
      CHECK_CONTAINS(box.read("c/comparison.json"), "incomplete");
    }
  }
}

TEST_CASE("a wide interval does not rule out a regression, even if the time fell") {
  const Run before = run_of(experiment("demo", "variants: a"));
  Run after = before;
  set_time(after.results[0], 0.95 * seconds_of(before.results[0]), 0.25);
  CHECK(compare(before, after, 0.03).conclusion() == Conclusion::incomplete);
  set_time(after.results[0], 0.95 * seconds_of(before.results[0]), 0.05);
  CHECK(compare(before, after, 0.03).conclusion() == Conclusion::no_regression);
}

TEST_CASE("a comparison says on which inputs a variant is newly wrong") {
  const Run before = run_of(experiment("demo", "variants: a"));
  Run after = before;
  after.results[0].verified = false;
  after.results[0].findings = {
      {FindingKind::fragile, Severity::warning, "It is wrong when n is odd."}};
  slim(after.results[0]);
  CHECK_CONTAINS(join(compare(before, after, 0.03).doubts, " "), "It is wrong when n is odd.");
}

TEST_CASE("a new fault is not hidden by an old one, nor by the config that accepts it") {
  const Finding odd{FindingKind::fragile, Severity::warning, "It is wrong when n is odd. At 7."};
  Run before = one_row();
  before.results[0].findings = {odd};
  Run after = before;
  after.results[0].findings[0].message = "It is wrong when n is odd. At 9.";
  after.results[0].findings.push_back({FindingKind::unsteady_time, Severity::warning});
  CHECK(doubts_about(before, after).empty());

  after.results[0].findings = {
      odd, {FindingKind::fragile, Severity::warning, "It is wrong when 'in' has ties."}};
  CHECK(doubts_about(before, after) ==
        "In demo, a has the new warning fragile. It is wrong when 'in' has ties.");
  after.results[0].findings = {
      {.kind = FindingKind::race, .severity = Severity::note, .accepted = "harmless"}};
  CHECK(doubts_about(before, after) == "In demo, a has the new warning race.");
}

TEST_CASE("a change that eases its own checks is not called no regression") {
  Run before = one_row();
  before.results[0].checks = {{.buffer = "out", .relative = 1e-4}};
  Run quick = before, tolerant = before, narrow = before;
  quick.experiments[0].quick = true;
  tolerant.results[0].checks[0].relative = 0.5;
  find_named(narrow.experiments[0].subject.params, "n")->multiple_of = 4;
  for (const auto& [eased, how] : {std::pair{quick, "it was a quick run"},
                                   {tolerant, "the tolerance of 'out' is wider"},
                                   {narrow, "it allows fewer values of n"}}) {
    CHECK_CONTAINS(doubts_about(before, eased), how);
    CHECK(doubts_about(eased, before).empty());
  }
}
