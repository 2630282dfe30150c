// The runs that follow a program's first, on scripts that stand in for programs.

#include "program/examine.hpp"
#include "program/sanitize.hpp"
#include "program/traced_run.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

constexpr double limit = 20;

os::Command script(const Sandbox& box, const std::string& text) {
  return box.command({"sh", "-c", text});
}

}  // namespace

TEST_CASE("poison is blamed for a line only if that comes back without it") {
  const auto blamed_for = [](const std::string& text) {
    const Sandbox box;
    const os::Command command = script(box, text);
    const Watched plain = watch(command, limit), traced = watch(command, limit);
    return poison_matters(command, limit, plain, traced);
  };
  CHECK(blamed_for(std::string("echo sum $") + poison_variable));
  CHECK_FALSE(blamed_for("echo steady"));
  CHECK_FALSE(blamed_for("echo >>runs; echo clock $(( $(wc -l <runs) / 3 ))"));
}

TEST_CASE("a pass that is left out is recorded, so that nothing vouches for it") {
  const Sandbox box;
  box.write_program("sanitizer", "echo '========= ERROR SUMMARY: 0 errors' >\"$2\"");
  const auto first_incomplete = [&](const char* tool, std::size_t launches) {
    ::setenv("CULAB_SANITIZER", (box / tool).c_str(), 1);
    Result result;
    result.program =
        Observed{.trace = ProgramTrace{.kernel_runs = launches, .kernels = {{.own = true}}}};
    sanitize_program(script(box, ":"), 0, {}, result);
    ::unsetenv("CULAB_SANITIZER");
    const Diagnosis* incomplete = find_incomplete(result.diagnoses);
    return incomplete != nullptr ? std::string(name_of(incomplete->pass)) : "none";
  };
  CHECK(first_incomplete("sanitizer", 1000) == "none");
  CHECK(first_incomplete("sanitizer", 1001) == "initcheck");
  CHECK(first_incomplete("absent", 1) == "memcheck");
}

TEST_CASE("a traced run that never reached CUDA vouches for nothing") {
  const auto not_looked_for = [](const std::string& text, bool is_cuda) {
    const Sandbox box;
    box.write_program("program", text);
    const std::string file = box / "program", variant = "program";
    Step step;
    step.experiment.cases = 1;
    step.experiment.variants = {variant};
    Program& program = step.program.emplace();
    program.folder = box / "";
    program.executables[{variant, {}}] = {{file}, is_cuda, os::file_stamp(file)};
    const Result result =
        examine_program({step, {}, variant, box.command({}).environment, {.cards = {Card{}}}});
    REQUIRE(result.status == Status::ok);
    return join(result.program->not_looked_for, " ");
  };
  CHECK(not_looked_for("echo done", false).empty());
  CHECK_CONTAINS(not_looked_for("echo done", true), "made no call to CUDA");
  CHECK_CONTAINS(not_looked_for("mkdir output", false), "made no call to CUDA");
}
