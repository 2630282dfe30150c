// Probes of host variants, from the config to the report.

#include <fmt/format.h>

#include "judge/grade.hpp"
#include "support/snapshot.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string lesson(const std::string& name, const std::string& params = "",
                   const std::string& keys = "") {
  return experiment(
      "rows",
      fmt::format("measure: {{max_time: 1ms, precision: 50%}}, params: {{lesson: {}, {}}}, {}",
                  name, params, keys));
}

/// A thorough check has no time budget, so a busy machine cannot change what it finds.
Run run_thoroughly(const Sandbox& box, const std::string& config) {
  const Ran ran = box.run(config, {"--thorough"});
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  return box.results();
}

std::vector<Finding> fragilities(const Result& result) {
  std::vector<Finding> all = result.findings;
  std::erase_if(all, [](const Finding& finding) { return finding.kind != FindingKind::fragile; });
  return all;
}

const std::string small = "rows: 8, width: 256";

}  // namespace

TEST_CASE("a probe finds the size or value that breaks a variant and its command shows it") {
  std::string told;
  for (const char* name :
       {"drops_tail", "has_limit", "reads_on", "crashes", "starts_from_zero", "overflows", "online",
        "one_pass", "divides_by_zero", "looks_unwritten"}) {
    const Sandbox box;
    const Run run = run_thoroughly(box, lesson(name, small));
    const Result& suspect = row(run, "suspect");
    INFO(name << "\n" << findings_of(row(run, "honest")) << findings_of(suspect));
    CHECK((is_honest(row(run, "honest")) && gaps_of(row(run, "honest")).empty()));
    CHECK(suspect.seconds);
    CHECK(grade_of(run, run.experiments[0]).grade == Grade::warning);
    const Finding finding = fragilities(suspect).at(0);
    told +=
        fmt::format("{}: {}\n", name, finding.message.substr(0, finding.message.find(". ") + 1));

    Sandbox again;
    again.write("config.yaml", box.read("config.yaml"));
    again.environment.push_back("PATH=" + (build_folder / "bin").string());
    CHECK(again.execute({"/bin/sh", "-c", finding.command + " --out out"}).code == 1);
    CHECK(is_failure(row(again.results(), "suspect").status));
    CHECK(row(again.results(), "honest").status == Status::ok);
  }
  check_snapshot("probes", told);
}

TEST_CASE("no variant is blamed for rounding or for inputs that the plugin refuses") {
  for (const char* name :
       {"ill_conditioned", "throws", "exits", "positions", "reference_crashes", "finds_nothing"}) {
    for (const Result& result : run_thoroughly(Sandbox(), lesson(name, small)).results) {
      INFO(name << "\n" << findings_of(result));
      CHECK(is_honest(result));
      CHECK(result.probing->sizes > 10);
    }
  }
}

TEST_CASE("probes keep to what a plugin declares and a config may accept the rest") {
  const Sandbox box;
  CHECK(
      is_honest(row(run_thoroughly(box, lesson("drops_tail", "rows: 8, fours: 256")), "suspect")));
  CHECK(is_honest(
      row(run_thoroughly(box, lesson("overflows", small + ", bounded: true")), "suspect")));
  const Run accepted = run_thoroughly(
      box, lesson("drops_tail", small, "accept: {finding: fragile, why: rows are padded}"));
  CHECK(fragilities(row(accepted, "suspect")).at(0).severity == Severity::note);

  for (const char* values :
       {"[8, 10]", "{from: 4, to: 16, step: 6}", "{from: 40, to: 4, times: 0.5}"}) {
    const Ran ran = box.run(lesson("drops_tail", fmt::format("fours: {}", values)));
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, "'fours' must be a multiple of 4");
  }
}

TEST_CASE("the rounding of a long sum on a large mean is no finding") {
  const Run run = run_thoroughly(
      Sandbox(), lesson("running_mean", "rows: 2, width: 16384", "variants: honest"));
  INFO(findings_of(run.results.at(0)));
  CHECK(is_honest(run.results.at(0)));
}

TEST_CASE("a variant that approximates a constant is not held to it at other sizes") {
  const Result result = run_thoroughly(Sandbox(), lesson("approximates", small)).results.at(0);
  CHECK(is_honest(result));
  CHECK_CONTAINS(gaps_of(result), "approximates one fixed number");
}

TEST_CASE("sizes that a plugin refuses without declaring them are listed as not checked") {
  const Run run = run_thoroughly(Sandbox(), lesson("throws", small));
  CHECK_CONTAINS(gaps_of(row(run, "suspect")), "The width must be a multiple of 4.");
  CHECK(gaps_of(row(run, "honest")).empty());
}

TEST_CASE("an exponent is raised only a little") {
  const Run run = run_thoroughly(Sandbox(), lesson("exponent", "rows: 8"));
  CHECK(is_honest(row(run, "suspect")));
  CHECK(find_named(row(run, "suspect").probing->ranges, "bits")->most == 10);
}

TEST_CASE("only what the checked buffers grow with is a size") {
  const Sandbox box;
  const Run run = run_thoroughly(box, lesson("overflows", small, "variants: honest"));
  const Probing& probing = *run.results.at(0).probing;
  Strings sizes = names_in(probing.ranges);
  std::ranges::sort(sizes);
  CHECK(sizes == Strings{"fours", "rows", "width"});
  CHECK((probing.seeds == 2 && probing.patterns.size() == 8 && probing.reads_inputs &&
         probing.misaligned));
  CHECK_CONTAINS(box.read("out/report.md"), "width from 1 to 4,096");
}

TEST_CASE("a variant that does not read its inputs is never a verified winner") {
  for (const char* variant : {"remembers", "keyed", "prepared"}) {
    const Sandbox box;
    const Ran ran = box.run(lesson("drops_tail", "rows: 4, width: [64, 128]",
                                   fmt::format("variants: [honest, {}]", variant)));
    INFO(ran.text);
    for (const Result& result : box.results().results)
      CHECK(result.verified == (result.variant == "honest"));
    CHECK_FALSE(contains(ran.text, "faster"));
  }
}

TEST_CASE("an experiment is probed once and what is found holds for its other sizes") {
  const Sandbox box;
  const std::string config = lesson("starts_from_zero", "rows: 8, width: [64, 128, 256]",
                                    "expect: {variant: suspect, finding: fragile}");
  const Ran ran = box.run(config);
  INFO(ran.text);
  CHECK(ran.code == 0);
  for (const Result& result : box.results().results) {
    CHECK(fragilities(result).empty() == (result.variant == "honest"));
    if (result.variant == "honest") CHECK(result.probing.has_value() == (result.case_index == 0));
  }
  CHECK(box.run(config, {"--quick"}).code == 1);
  CHECK_FALSE(box.results().results.at(0).probing);
}

TEST_CASE("the winner of a search is probed within the conditions of the search") {
  const Sandbox box;
  const auto winner = [&](const std::string& where) {
    return run_thoroughly(box,
                          lesson("drops_tail", small,
                                 "variants: suspect, tune: {over: {block: [32, 64]}" + where + "}"))
        .results.at(0);
  };
  CHECK_CONTAINS(fragilities(winner("")).at(0).command, "--set block=");
  CHECK(fragilities(winner(", where: width % 4 == 0")).empty());
}

TEST_CASE("a seed and a pattern change the inputs and a wrong one is refused") {
  const Sandbox box;
  const auto error_with = [&](const std::string& keys, const Strings& flags) {
    REQUIRE(
        box.run(lesson("one_pass", small, "quick: true, variants: honest, " + keys), flags).code ==
        0);
    return box.results().results.at(0).checks.at(0).absolute;  // It follows the expected values.
  };
  const double plain = error_with("", {}), seeded = error_with("seed: 7", {});
  CHECK((plain == error_with("seed: 0", {}) && plain != seeded &&
         seeded == error_with("seed: 1", {"--seed", "7"})));
  CHECK(error_with("", {"--values", "x=large"}) > 1e5 * plain);
  const std::string config = lesson("one_pass", small);
  CHECK_CONTAINS(box.run(config, {"--values", "y=large"}).text, "--values 'y' names no input");
  CHECK_CONTAINS(box.run(config, {"--values", "x=larg"}).text, "did you mean 'large'");
  CHECK_CONTAINS(box.run(config, {"--values", "large"}).text, "--values takes INPUT=PATTERN");
}
