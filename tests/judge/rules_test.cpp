// The rules, on what was seen of real programs on an H200.

#include "judge/judge.hpp"
#include "store/journal.hpp"
#include "subject/program/known_programs.hpp"
#include "support/samples.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const Run& captured() {
  static const Run run = to_judge_again(load_results(program_fixtures));
  return run;
}

Result seen_of(const std::string& name) {
  return row(captured(), name);
}

Result judged(Result result) {
  judge_row({}, result);
  return result;
}

std::string told_of(const Result& seen) {
  return judged(seen).findings.at(0).message;
}

}  // namespace

TEST_CASE("the rules name each faulty program with its line and blame no sound one") {
  Run run = captured();
  judge(run);
  check_known_programs(run);
}

TEST_CASE("findings give the real reason") {
  for (const auto& [name, text] :
       {words("block_too_big", "2,048 threads in a block, and the limit is 1,024"),
        words("copy_too_much", "the program ignored that error"),
        words("fault_before_reset", "the program never noticed"),
        words("fault_before_exit", "through a null pointer"),
        words("host_pointer", "Argument 1 of fill"), words("endless", "it was waiting for spin"),
        words("no_wait_at_exit", "\"hello from thread 0\", \"hello from thread 1\"."),
        words("leak_in_loop", "50 allocations made here, 200 MiB in all")})
    CHECK_CONTAINS(told_of(seen_of(std::string(name))), text);
}

TEST_CASE("a status follows the worst that happened") {
  CHECK(judged(seen_of("endless")).status == Status::timeout);
  CHECK(judged(seen_of("fault_before_exit")).status == Status::crashed);
  CHECK(judged(seen_of("device_pointer")).status == Status::crashed);
  CHECK(judged(seen_of("block_too_big")).status == Status::error);
  CHECK(judged(seen_of("no_barrier")).status == Status::wrong);
  CHECK(judged(seen_of("time_the_launch")).seconds);
}

TEST_CASE("without the sanitizer a fault is put on the launch") {
  Result seen = seen_of("fault_before_reset");
  seen.diagnoses.clear();
  const Finding finding = judged(seen).findings.at(0);
  CHECK(finding.kind == FindingKind::gpu_fault);
  CHECK_CONTAINS(finding.source, "fill_blindly<<<");
}

TEST_CASE("a handled failure is an error only if the program then gives up") {
  Result seen = seen_of("handled_failure");
  Observed& observed = *seen.program;
  observed.trace.value().failures.at(0).last = true;
  CHECK(judged(seen).status == Status::ok);
  observed.ending = "exited with code 1";
  CHECK_CONTAINS(told_of(seen), "cudaErrorMemoryAllocation (out of memory), and the program then");
}

TEST_CASE("a read of unwritten memory that leaves the output alone is a warning") {
  Result seen = seen_of("total_never_cleared");
  seen.incidents.clear();
  CHECK(judged(seen).status == Status::ok);
  CHECK(judged(seen).findings.at(0).severity == Severity::warning);
}

TEST_CASE("a failed call is a warning if it cannot be told whether its result was read") {
  Result seen = seen_of("copy_too_much");
  FailedCall& call = seen.program->trace.value().failures.at(0);
  call.dropped.reset();
  const Result result = judged(seen);
  CHECK(result.status == Status::ok);
  CHECK(result.findings.at(0).kind == FindingKind::call_failed);
  CHECK(result.findings[0].severity == Severity::warning);
  CHECK_CONTAINS(result.findings[0].message, "cannot tell whether the program looked");
  CHECK_CONTAINS(result.findings[0].remedy, "not stripped");

  call.seen = true;
  CHECK_FALSE(has_finding(judged(seen), FindingKind::call_failed));
}

TEST_CASE("a refused launch gets the remedy for the limit that it passed") {
  struct Refused {
    Extents grid, block;
    const char* remedy;
  };
  for (const auto& [grid, block, remedy] :
       {Refused{{0, 1, 1}, {256, 1, 1}, "round it up"},
        Refused{{4, 1, 1}, {16, 0, 1}, "block's x, y and z must be at least 1"},
        Refused{{4, 1, 1}, {64, 64, 1}, "x × y × z within 1,024"},
        Refused{{4, 1, 1}, {1, 1, 128}, "z within 64"},
        Refused{{1, 70'000, 1}, {256, 1, 1}, "long dimension in the grid's x"}}) {
    const std::string shape = find_bad_shape(grid, block);
    Result program = seen_of("block_too_big");
    program.program->trace.value().failures.at(0).bad_shape = shape;
    CHECK_CONTAINS(judged(program).findings.at(0).remedy, remedy);

    Result plugin;
    fail(plugin, Symptom::launch_refused, "CUDA refused a launch, since " + shape);
    CHECK_CONTAINS(plugin.findings.at(0).remedy, remedy);
  }
}
