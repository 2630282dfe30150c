// Whether a program handled a call that failed, on a real card.

#include "build/toolkit.hpp"
#include "subject/program/known_programs.hpp"

using namespace culab;
using namespace culab::test;

namespace {

Result result_of(const Sandbox& box, const std::string& program) {
  box.culab({"run", program, "--out", "out", "--force"});
  return box.results().results.at(0);
}

/// Builds the fixture as its author would, without culab.
Result result_when_built(const std::string& fixture, const Strings& flags) {
  const Sandbox box;
  const Strings nvcc{find_cuda_tool("nvcc").value_or("nvcc"), program_fixtures / fixture};
  REQUIRE(box.execute(concat(nvcc, flags)).code == 0);
  return result_of(box, "./a.out");
}

}  // namespace

TEST_CASE("GPU: a failed call whose result is never read is an error at its line") {
  need_gpu();
  const Sandbox box;
  for (const char* fixture : {"copy_dropped.cu", "result_never_read.cu"}) {
    INFO(fixture);
    const Result result = result_of(box, program_fixtures / fixture);
    CHECK(result.status == Status::error);
    CHECK(result.findings.at(0).kind == FindingKind::call_failed);
    CHECK_CONTAINS(result.findings[0].source, "// call_failed");
    CHECK_CONTAINS(result.findings[0].message, "the program ignored that error");
  }
}

TEST_CASE("GPU: a dropped result is told from one that is read, however the program was built") {
  need_gpu();
  const os::Path toolkit = find_cuda_tool("nvcc").value_or("").parent_path().parent_path();
  const Strings shared{"-O2", "-cudart=shared", "-Xlinker=-rpath=" + (toolkit / "lib64").string()};
  for (const Strings& flags : {Strings{}, Strings{"-O3", "-g"}, shared}) {
    INFO(join(flags, " "));
    CHECK(result_when_built("copy_dropped.cu", flags).status == Status::error);
    const Result sound = result_when_built("result_read_by_caller.cu", flags);
    CHECK(sound.status == Status::ok);
    CHECK_FALSE(has_finding(sound, FindingKind::call_failed));
  }
}

TEST_CASE("GPU: a failed call in a stripped executable is a warning") {
  need_gpu();
  const Result result = result_when_built("copy_dropped.cu", {"-Xlinker=-s"});
  CHECK(result.status == Status::ok);
  CHECK(result.findings.at(0).kind == FindingKind::call_failed);
  CHECK(result.findings[0].severity == Severity::warning);
}
