// Real workers, with a plugin that misbehaves.

#include <algorithm>
#include <set>

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string misbehave(const std::string& keys) {
  return experiment("misbehave", "measure: {max_time: 20ms}, " + keys);
}

std::set<std::string> processes_in(const std::string& log) {
  std::set<std::string> ids;
  for (const std::string& line : split(log, '\n')) ids.insert(split(line, ' ').back());
  return ids;
}

}  // namespace

TEST_CASE("a variant that goes wrong costs only its own row") {
  const Sandbox box;
  const std::vector<std::tuple<std::string, Status, std::string>> faults{
      {"crash", Status::crashed, "SIGSEGV"},
      {"late_crash", Status::crashed, "SIGABRT"},
      {"throws", Status::error, "no luck"},
      {"exits", Status::crashed, "exited with code 0"},
      {"killed", Status::crashed, "out of memory"},
      {"nan", Status::wrong, "out[50] is NaN, and should be 7"},
      {"idle", Status::wrong, "out[0] was never written"},
      {"overrun", Status::wrong, "3 elements past the end of 'out'"},
      {"underrun", Status::wrong, "index -8,000"},
      {"vandal", Status::wrong, "Wrote to the input 'seven'"},
      {"no_such_buffer", Status::error, ""},
      {"chatterbox", Status::error, "1 MiB"},
  };
  std::string variants;
  for (const auto& fault : faults) variants += std::get<0>(fault) + ", ";
  CHECK(box.run(misbehave("variants: [good, " + variants + "also_good]")).code == 1);

  const Run run = box.results();
  for (const auto& [variant, status, message] : faults) {
    const Result& result = row(run, variant);
    CHECK_CONTAINS(result.message, message);
    CHECK(result.status == status);
    CHECK_FALSE((result.seconds || result.verified || result.metrics.contains("speedup")));
  }
  CHECK(row(run, "good").verified);
  CHECK(row(run, "also_good").metrics.contains("speedup"));
  CHECK(row(run, "crash").output == "last words\n");
  CHECK(row(run, "good").output.empty());
  CHECK_CONTAINS(box.read("out/report.md"), "SIGSEGV");
}

TEST_CASE("a hang or a flood of output ends at the time limit") {
  const Sandbox box;
  box.run(misbehave("variants: [hang, flood, good], timeout: 700ms"));
  const Run run = box.results();
  CHECK(row(run, "hang").status == Status::timeout);
  CHECK(row(run, "flood").status == Status::timeout);
  CHECK(row(run, "flood").output.size() < 5000);
  CHECK(row(run, "good").status == Status::ok);
}

TEST_CASE("a plugin's children neither stall the run nor outlive it") {
  const Sandbox box;
  box.run(misbehave("variants: orphan"));
  CHECK(row(box.results(), "orphan").status == Status::crashed);
  CHECK(eventually([&] { return !group_is_alive(*processes_in(box.read("log")).begin()); }));
}

TEST_CASE("a crash that another variant caused is not blamed on its victim") {
  const Sandbox box;
  CHECK(box.run(misbehave("variants: [spoiler, victim]")).code == 0);
  const Run run = box.results();
  CHECK(has_finding(row(run, "victim"), FindingKind::fresh_process));
}

TEST_CASE("a failed set-up costs only its case") {
  const Sandbox box;
  box.run(
      misbehave("variants: [good, also_good], timeout: 700ms, params: {setup: [crash, hang, throw, "
                "skip, forget, crash_after, fine]}"));
  std::string statuses;
  for (const Result& result : box.results().results) statuses += name_of(result.status)[0];
  CHECK(statuses == "cctteesseeccoo");
}

TEST_CASE("one worker runs many cases and repeats use fresh ones") {
  const Sandbox box, repeated;
  box.run(misbehave("variants: good, params: {n: [1, 2, 3]}"), {"--quick"});
  CHECK(processes_in(box.read("log")).size() == 1);
  repeated.run(experiment("misbehave", "variants: good, measure: {repeats: 3, max_time: 20ms}"),
               {"--quick"});
  CHECK(processes_in(repeated.read("log")).size() == 3);
  CHECK(timing_of(repeated.results().results.at(0)).processes == 3);
}

TEST_CASE("a variant slower than max_time runs three times and a profiled one once") {
  const Sandbox box, profiled;
  box.run(misbehave("variants: slow"), {"--quick"});
  CHECK(std::ranges::count(split(box.read("log"), '\n'), "slow") == 3);
  CHECK(seconds_of(box.results().results.at(0)) >= 0.05);
  profiled.run(misbehave("variants: slow"), {"--profile"});
  CHECK(std::ranges::count(split(profiled.read("log"), '\n'), "slow") == 1);
  CHECK_FALSE(profiled.results().results.at(0).seconds);
}

TEST_CASE("a profiled variant gets its starting values and a range of its own") {
  Sandbox box;
  const os::Path profiler = fixture_plugins / "mocks/libprofiler.so";
  if (!contains(os::read_file(profiler), "InitializeInjectionNvtx2")) skip_for_want_of("NVTX");
  box.environment.push_back("NVTX_INJECTION64_PATH=" + profiler.string());
  box.run(misbehave("variants: [counts, also_counts]"), {"--profile"});
  CHECK(row(box.results(), "counts").output == "[counts\n1\n]\n");
  CHECK(row(box.results(), "also_counts").output == "[also_counts\n1\n]\n");
}

TEST_CASE("a case too large for the host is skipped with the reason") {
  const Sandbox box;
  CHECK(box.run(misbehave("variants: good, params: {n: [2^44, 2^62, 5]}")).code == 0);
  const Run run = box.results();
  CHECK_CONTAINS(run.results.at(0).message, "Not enough host memory");
  CHECK(run.results.at(1).status == Status::skipped);
  CHECK(run.results.at(2).status == Status::ok);
}
