// The logs are captures of compute-sanitizer 2025.3 on an H200. Those in written/ are not: they
// follow the formats and manuals of the versions that they are named for.

#include "passes/sanitizer.hpp"

#include <csignal>

#include "analyse/answer.hpp"
#include "judge/findings.hpp"
#include "judge/rules.hpp"
#include "passes/diagnose.hpp"
#include "passes/sanitizer_log.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string told(const std::string& capture) {
  const std::string log =
      os::read_file(source_folder / "tests/fixtures/sanitizer" / (capture + ".txt"));
  const auto plain = [](std::string_view text) { return std::string(text); };
  std::string text = sanitizer_problem(log);
  for (const Complaint& complaint : read_sanitizer_log(log))
    text += std::to_string(complaint.count) + " " + describe_complaint(complaint, {plain, plain});
  return text;
}

}  // namespace

TEST_CASE("the sanitizer's complaints are put in plain words") {
  CHECK(told("double_free") ==
        "3 A double free: the block had been freed already, in kernel allocate_in_rounds at "
        "kernel.cuh:52, by thread (1,0,0) in block (0,0,0)");
  CHECK(told("overrun") ==
        "5 An out-of-bounds write of 4 bytes in global memory, past the end of a buffer of 4,000 "
        "bytes, in kernel store at awkward.cu:30, by thread (232,0,0) in block (3,0,0)");
  CHECK(told("null_write_cut_short") ==
        "2 A write of 4 bytes in global memory, through a null pointer, in kernel store at "
        "awkward.cu:30, by thread (96,0,0) in block (0,0,0)");
  CHECK(told("race") ==
        "1 A race in shared memory with the access at awkward.cu:41, in kernel race at "
        "awkward.cu:40");
  CHECK(told("leak") == "1 A leak on the device heap (100 bytes in all)");
  CHECK(told("unwritten")
            .starts_with("64 A read of 4 bytes in global memory that was never written, in kernel "
                         "read_unwritten at awkward.cu:49"));
  CHECK(told("barrier").starts_with(
      "2 A misused barrier: Invalid arguments, in kernel leave_out_of_mask at awkward.cu:53"));
  CHECK(told("assert") == "1 A failed assert, by thread (0,0,0) in block (0,0,0)");
  CHECK(told("clean").empty());
}

TEST_CASE("every version's wording is read and no path is kept") {
  const std::string write = "write of 4 bytes in global memory",
                    thread = ", by thread (3,0,0) in block (0,0,0)";
  const std::string in_store = ", in kernel store at k.cu:12" + thread;
  CHECK(told("written/cuda12.0_frame") ==
        "1 An out-of-bounds " + write + ", past the end of a buffer of 128 bytes" + in_store);
  CHECK(told("written/cuda12.0_race") ==
        "1 A race in shared memory with the access at k.cu:13, in kernel tile<8> at k.cu:12");
  CHECK(told("written/cuda12.4_device_frame") ==
        "1 An out-of-bounds " + write + ", in kernel store at k.cu:5" + thread);
  CHECK_CONTAINS(told("written/cuda12.4_barrier"), "Invalid arguments, in kernel store at k.cu:12");
  CHECK(told("written/cuda12.4_null") == "1 A " + write + ", through a null pointer" + in_store);
  CHECK(told("written/cuda12.9_null") == told("written/cuda12.4_null"));
  CHECK_CONTAINS(told("written/cuda13_inside"), "across the end of a buffer of 120 bytes");
  CHECK_CONTAINS(told("written/template_frame"), "in kernel tile<256, float> at k.cu:12");
}

TEST_CASE("a sanitizer that did not look is not clean") {
  CHECK(told("written/internal").starts_with("Internal Sanitizer Error"));
  CHECK(told("written/no_injection_library").starts_with("Unable to find injection library"));
  CHECK(sanitizer_problem("") == "It ended without a summary.");
  CHECK_CONTAINS(sanitizer_problem("========= ERROR SUMMARY: 2 errors\n"), "It counted errors");

  // A stand-in for the tool, which writes the log that it is told to and runs the program.
  const Sandbox box;
  box.write_program(
      "tool",
      R"([ "$1" != --help ] || exit; cp "$LOG" "$2"; while [ "${1##*/}" != culab-worker ]; do shift; done; exec "$@")");
  const auto log = [](const char* name) {
    return "LOG=" + (source_folder / "tests/fixtures/sanitizer" / name).string();
  };
  CHECK_CONTAINS(try_sanitizer(box / "tool", {log("written/no_injection_library.txt")}),
                 "injection library");

  setenv("CULAB_SANITIZER", (box / "tool").c_str(), 1);
  const Step step{.plugin = {.path = fixture_plugins / "misbehave.so"}};
  const auto problem_of = [&](const char* variant) {
    const Params params{{"n", std::int64_t{1}}, {"delay", 0.0}, {"setup", "fine"}, {"timed", true}};
    return diagnose(step, {.params = params, .variants = {variant}, .mode = Mode::bare},
                    SanitizerPass::memcheck, {log("clean.txt")})
        .problem;
  };
  CHECK(problem_of("good").empty());
  CHECK_CONTAINS(problem_of("throws"), "did not run to its end under the tool. It threw: no luck");
  unsetenv("CULAB_SANITIZER");
}

TEST_CASE("a failure of malloc in a kernel is only a warning, and hides no early end") {
  const std::string log =
      os::read_file(source_folder / "tests/fixtures/sanitizer/written/cuda13.1_failed_malloc.txt");
  CHECK(sanitizer_problem(log).empty());
  for (const Status status : {Status::ok, Status::wrong}) {
    Result result{.status = status,
                  .diagnoses = {{SanitizerPass::memcheck, read_sanitizer_log(log)}}};
    derive_findings(result, nullptr);
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].severity == Severity::warning);
    CHECK_CONTAINS(result.findings[0].message, "returned null, since the device heap had no room");
  }
  const Findings of_program =
      find_bad_accesses({}, {{SanitizerPass::memcheck, read_sanitizer_log(log)}});
  CHECK(std::ranges::count(of_program, Severity::error, &Finding::severity) == 0);

  CHECK(sanitizer_problem(log.substr(0, log.find("ERROR"))) == "It ended without a summary.");
  CHECK_CONTAINS(sanitizer_problem(log + "========= ERROR SUMMARY: 9 errors were not printed.\n"),
                 "may have left out errors");
}

TEST_CASE("a sanitizer that does not start is quoted, from either stream") {
  std::signal(SIGPIPE, SIG_IGN);  // As in culab. The tool may be gone before it is given its job.
  const Sandbox box;
  const Step step{.plugin = {.path = fixture_plugins / "misbehave.so"}};
  const std::string problem = "compute-sanitizer did not start, and printed \"no such flag\".";
  box.write_program("on_stderr", "echo no such flag >&2; echo Usage; exit 255");
  box.write_program("on_stdout", "echo ========= no such flag; exit 255");
  for (const char* tool : {"on_stderr", "on_stdout"}) {
    CHECK(try_sanitizer(box / tool, {}) == problem);
    setenv("CULAB_SANITIZER", (box / tool).c_str(), 1);
    CHECK(diagnose(step, {.variants = {"good"}, .mode = Mode::bare}, SanitizerPass::memcheck, {})
              .problem == problem);
    unsetenv("CULAB_SANITIZER");
  }
}

TEST_CASE("a line is quoted from the whole path that CUDA 12.1 to 12.6 give") {
  const Sandbox box;
  box.write("src/k.cu", "\n  out[i] = 1;\n");
  const std::string place = (box / "src/k.cu:2").string();
  for (const std::string& frame :
       {"0x70 in " + place + ":store(float *)", "store(float *)+0x70 in " + place}) {
    box.write("log.txt",
              "========= Invalid __global__ write of size 4 bytes\n=========     at " + frame);
    box.write_program("tool", "[ $1 = --help ] || cp log.txt \"$2\"");
    const Sanitizer sanitizer(box / "tool", SanitizerPass::memcheck, false);
    box.execute(sanitizer.command());
    CHECK(sanitizer.diagnosis().complaints.at(0).source == "out[i] = 1;");
  }
}
