// Programs on a real card.

#include "build/toolkit.hpp"
#include "subject/program/known_programs.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("GPU: each faulty program is named with its line and no sound one is blamed") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  CHECK(box.culab({"run", program_fixtures / "all.yaml", "--out", "out"}).code == 1);
  check_known_programs(box.results());
}

TEST_CASE("GPU: each race and missing wait is named with its line and no sound program is blamed") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  Sandbox box;
  box.environment.push_back("RESULT=" + (box / "result.txt").string());
  CHECK(box.culab({"run", program_fixtures / "schedules.yaml", "--out", "out"}).code == 1);
  check_known_programs(box.results());
}

TEST_CASE("GPU: a plugin's variant that lacks a fence is warned of, and its twin is verified") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  CHECK(box.culab({"run", source_folder / "tests/fixtures/fragile/no_fence.cu", "--out", "out"})
            .code == 0);
  const Run run = box.results();
  CHECK(run.results.at(0).verified);
  CHECK_FALSE(has_finding(run.results.at(0), Severity::warning));
  CHECK_FALSE(run.results.at(1).verified);
  CHECK_CONTAINS(run.results.at(1).findings.at(0).source, "// race");
}

TEST_CASE("GPU: a program's report says what a missing tool would have looked for") {
  need_gpu();
  Sandbox box;
  box.environment.insert(box.environment.end(), {"CULAB_CUPTI=/none", "CULAB_SANITIZER=/none"});
  CHECK(box.culab({"run", source_folder / "configs/programs/steps.cu", "--out", "out"}).code == 0);
  const std::string report = box.read("out/report.md");
  CHECK_CONTAINS(report, "It ends at 50");
  CHECK_CONTAINS(report, "where the time goes: CUPTI was not found");
  CHECK_CONTAINS(report, "races: compute-sanitizer was not found");
}

TEST_CASE("GPU: a program that resumes is traced as it really ran and leaves its files once") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  box.write("step.txt", "100\n");
  CHECK(box.culab({"run", program_fixtures / "resumes.cu", "--out", "out"}).code == 0);
  CHECK(box.read("step.txt") == "500\n");
  CHECK(box.read("log.txt") == "from 100\n");
  const Result result = box.results().results.at(0);
  CHECK(result.metrics.at("culab.launches") == 400);
  CHECK((!result.diagnoses.empty() && find_gap(result, "memcheck") == nullptr));
}

TEST_CASE("GPU: unwritten memory that reaches a file is an error and poison does not stay there") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  CHECK(box.culab({"run", program_fixtures / "saves_unwritten.cu", "--out", "out"}).code == 1);
  CHECK(box.results().results.at(0).findings.at(0).kind == FindingKind::uninitialised);
  CHECK(box.read("sum.txt") == "7\n");
}

TEST_CASE("GPU: a quick run is traced and has no pass of the sanitizer") {
  need_gpu();
  const Sandbox box;
  CHECK(box.culab({"run", program_fixtures / "resumes.cu", "--out", "out", "--quick"}).code == 0);
  const Result result = box.results().results.at(0);
  CHECK(result.metrics.at("culab.launches") == 500);
  CHECK(timing_of(result).traced);
  CHECK(result.diagnoses.empty());
}

TEST_CASE("GPU: an overread that a requested pass finds makes the row wrong") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  const std::string plugin = source_folder / "tests/fixtures/reads_far.cu";
  CHECK(box.run(experiment(plugin, "sanitize: [memcheck], measure: {max_time: 20ms}")).code == 1);
  const Result result = box.results().results.at(0);
  CHECK(result.status == Status::wrong);
  CHECK_FALSE(result.verified);
}
