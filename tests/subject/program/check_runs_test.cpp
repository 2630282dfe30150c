// The check runs of a program, on scripts that stand in for it and for the sanitizer.

#include "subject/program/examine.hpp"
#include "subject/program/poison.hpp"
#include "subject/program/sanitize.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// A script as the one program of an experiment, on a machine with a card.
struct Scripted {
  Sandbox box;
  Step step;
  const Params params;
  const std::string variant = "program";
  const Probe gpu{.cards = {Card{}}};
  const ProgramTask task{step, params, variant, box.environment, gpu};
  StandardInput input = StandardInput::from_text("");
  const os::Command command = box.command({box / "program"});

  explicit Scripted(const std::string& text, bool is_cuda = false) {
    box.write_program("program", text);
    step.experiment.cases = 1;
    step.experiment.variants = {variant};
    Program& program = step.program.emplace();
    program.folder = box / "";
    program.executables[{variant, {}}] = {command.arguments, is_cuda,
                                          os::file_stamp(box / "program")};
  }
};

/// `tool` is a script, whose $2 is the path of its log.
Result sanitized(const std::string& tool, std::size_t launches = 1) {
  Scripted scripted(":");
  if (!tool.empty()) scripted.box.write_program("sanitizer", "[ $1 != --help ] || exit\n" + tool);
  ::setenv("CULAB_SANITIZER", (scripted.box / "sanitizer").c_str(), 1);
  CheckRuns checks(scripted.task, scripted.input);
  Result result{.program = Observed{}};
  sanitize_program(checks, scripted.command,
                   {.trace = ProgramTrace{.kernel_runs = launches, .kernels = {{.own = true}}}},
                   scripted.step.experiment, result);
  ::unsetenv("CULAB_SANITIZER");
  return result;
}

const std::string clean_log = "echo '========= ERROR SUMMARY: 0 errors' >\"$2\"";

/// A program that reports these events through the ring, as the injected library would.
Observed traced_with(const std::vector<event::Event>& events, const Watched& run = {},
                     double most_cost = 1) {
  const Scripted scripted(":");
  Tracer tracer(scripted.task, most_cost);
  os::Command command;
  Listeners listeners;
  tracer.attach(command, listeners);
  listeners.start();
  listeners.event({1, event::StartUp{}});
  for (const event::Event& event : events) listeners.event({1, event});
  Observed observed;
  take_trace(tracer.finish(run), nullptr, observed);
  return observed;
}

}  // namespace

TEST_CASE("poison is blamed for a line or a file only if that comes back without it") {
  const auto blamed_for = [](const std::string& text) {
    Scripted scripted(text);
    CheckRuns checks(scripted.task, scripted.input);
    return poison_matters(checks, scripted.command, checks.run("", scripted.command, 20)).value();
  };
  CHECK(blamed_for(std::string("echo sum $") + poison_variable));
  CHECK(blamed_for(std::string("echo sum $") + poison_variable + " >out.txt"));
  CHECK_FALSE(blamed_for("echo steady; echo steady >>out.txt"));
  CHECK_FALSE(blamed_for("date +%N; date +%N >out.txt"));
}

TEST_CASE("a pass that is left out is recorded, so that nothing vouches for it") {
  const auto first_incomplete = [](const Result& result) {
    const Diagnosis* incomplete = find_incomplete(result.diagnoses);
    CHECK(result.program->incomplete == (incomplete != nullptr));
    return incomplete != nullptr ? std::string(name_of(incomplete->pass)) : "none";
  };
  CHECK(first_incomplete(sanitized(clean_log, 1000)) == "none");
  CHECK(first_incomplete(sanitized(clean_log, 1001)) == "initcheck");
  CHECK(first_incomplete(sanitized("")) == "memcheck");
}

TEST_CASE("a program that dies under the sanitizer is not taken for clean") {
  const Result result = sanitized(clean_log + "; echo out of memory >&2; exit 9");
  CHECK_CONTAINS(result.diagnoses.at(0).problem, "exited with code 9");
  CHECK_CONTAINS(result.program->not_looked_for.at(0), "out of memory");
}

TEST_CASE("a pass that outlasts the budget is ended and keeps what it had found") {
  const Result result = sanitized(
      "cp " + shell_word((source_folder / "tests/fixtures/sanitizer/overrun.txt").string()) +
      " \"$2\"; sleep 1000");
  CHECK_CONTAINS(result.diagnoses.at(0).problem, "--thorough gives it longer");
  CHECK(result.diagnoses[0].complaints.at(0).kind == FindingKind::out_of_bounds);
}

TEST_CASE("a traced run that never reached CUDA vouches for nothing") {
  const auto not_looked_for = [](const std::string& text, bool is_cuda) {
    const Result result = examine_program(Scripted(text, is_cuda).task).result;
    REQUIRE(result.status == Status::ok);
    return join(result.program->not_looked_for, " ");
  };
  CHECK(not_looked_for("mkdir output", false).empty());
  CHECK_CONTAINS(not_looked_for("echo done", true), "made no call to CUDA");
}

TEST_CASE("a trace that lacks something says so and gives no totals") {
  CHECK_FALSE(traced_with({}).trace.value().partial);
  for (const auto& [observed, why] :
       {std::pair{traced_with({event::RecordsDropped{}}), "CUPTI dropped"},
        {traced_with({}, {.lost_events = true}), "went on without it"},
        {traced_with({}, {}, 0), "tracing was stopped"}}) {
    CHECK(observed.trace.value().partial);
    CHECK_CONTAINS(observed.not_looked_for.at(0), why);
  }
  CHECK(traced_with({event::MigrationsRefused{}}).not_looked_for.empty());
  CHECK_CONTAINS(traced_with({event::MigrationsRefused{},
                              event::Call{.action = event::Action::allocate_managed}})
                     .not_looked_for.at(0),
                 "Managed memory");
}
