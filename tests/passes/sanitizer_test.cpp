// The logs are captures of compute-sanitizer 2025.3 on an H200. Those in written/ are not: they
// follow the formats and manuals of the versions that they are named for.

#include "passes/sanitizer.hpp"

#include <fmt/format.h>

#include <csignal>

#include "judge/judge.hpp"
#include "support/scripted.hpp"
#include "support/snapshot.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path logs = source_folder / "tests/fixtures/sanitizer";

/// What memcheck's pass makes of a run that writes this log, unless it is empty, and ends so.
Evidence sanitized(const std::string& log, const Attempt& ending = {},
                   const Evidence& row = {"a"}) {
  ScriptedExecutor executor([&](const Job& job, const std::string&, Attempt& attempt) {
    if (!log.empty()) os::write_file(os::Path(job.tool_folders.at(0)) / "log", log);
    attempt.rows = {row};
    attempt.lost = ending.lost;
    attempt.refusal = ending.refusal;
  });
  const Experiment experiment;
  Bench bench{experiment, executor};
  ::setenv("CULAB_SANITIZER", "/bin/true", 1);
  Evidence seen = run_sanitizer(bench, {"a"}, {SanitizerTool::memcheck, 5, "Give it longer."});
  ::unsetenv("CULAB_SANITIZER");
  return seen;
}

}  // namespace

TEST_CASE("each version's complaints are put in plain words, and judged alike for any subject") {
  std::set<os::Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(logs)) {
    if (entry.is_regular_file()) files.insert(entry);
  }
  std::string told;
  for (const os::Path& file : files) {
    Result variant{{}, sanitized(os::read_file(file))}, program = variant;
    program.program = Observed{};
    judge_row({}, variant);
    judge_row({}, program);
    CHECK(variant.status == program.status);
    told += fmt::format("== {}: {}\n{}{}", file.lexically_relative(logs).string(),
                        name_of(variant.status), findings_of(variant), gaps_of(variant));
  }
  check_snapshot("sanitizer", told);
}

TEST_CASE("a sanitizer that did not watch a whole run leaves a gap") {
  const std::string clean = os::read_file(logs / "clean.txt");
  const std::string warned = os::read_file(logs / "written/cuda13.1_failed_malloc.txt");
  Attempt hung, refused;
  hung.lost = Incident{Symptom::timed_out};
  refused.refusal = "it tried to reach a server.";
  const Evidence died{"a", {{Symptom::process_died, "It crashed."}}};
  std::string told;
  for (const Evidence& seen :
       {sanitized("\n"), sanitized("========= ERROR SUMMARY: 2 errors\n"),
        sanitized(warned.substr(0, warned.find("ERROR"))),
        sanitized(warned + "========= ERROR SUMMARY: 9 errors were not printed.\n"),
        sanitized(clean, hung), sanitized(clean, refused), sanitized(clean, {}, died),
        sanitized("", {}, {.variant = "a", .output = "========= no such flag\nUsage"})}) {
    CHECK(find_sanitizer_gap(seen) != nullptr);
    told += gaps_of(seen);
  }
  check_snapshot("sanitizer_gaps", told);

  const std::string overrun = os::read_file(logs / "overrun.txt");
  CHECK(sanitized(overrun, {}, died).not_checked.empty());
  CHECK(sanitized(overrun, hung).diagnoses.at(0).complaints.at(0).kind ==
        FindingKind::out_of_bounds);
  CHECK(sanitized(overrun, refused).diagnoses.empty());
}

TEST_CASE("a sanitizer that does not start or cannot work is quoted, from either stream") {
  std::signal(SIGPIPE, SIG_IGN);  // As in culab. The tool may be gone before it is given its job.
  const Sandbox box;
  box.write_program("on_stderr", "echo no such flag >&2; echo Usage; exit 255");
  box.write_program("on_stdout", "echo ========= no such flag; exit 255");
  for (const char* tool : {"on_stderr", "on_stdout"})
    CHECK(try_sanitizer(box / tool, {}) ==
          "compute-sanitizer did not start, and printed \"no such flag\".");

  box.write_program(
      "tool",
      R"([ "$1" != --help ] || exit; cp "$LOG" "$2"; while [ "${1##*/}" != culab-worker ]; do shift; done; exec "$@")");
  CHECK_CONTAINS(
      try_sanitizer(box / "tool", {"LOG=" + (logs / "written/no_injection_library.txt").string()}),
      "injection library");
}

TEST_CASE("a line is quoted from the whole path that CUDA 12.1 to 12.6 give") {
  const Sandbox box;
  box.write("src/k.cu", "\n  out[i] = 1;\n");
  const std::string place = (box / "src/k.cu:2").string();
  for (const std::string& frame :
       {"0x70 in " + place + ":store(float *)", "store(float *)+0x70 in " + place}) {
    const Evidence seen =
        sanitized("========= Invalid __global__ write of size 4 bytes\n=========     at " + frame);
    CHECK(seen.diagnoses.at(0).complaints.at(0).source == "out[i] = 1;");
  }
}
