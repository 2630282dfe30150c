// The check runs of a program: the executor on a script that stands in for the program, and the
// passes on a scripted executor.

#include "passes/examine.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/tracer.hpp"
#include "support/scripted.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// A script as the one program of an experiment, on a machine with a card.
struct Script {
  Sandbox box;
  Step step{{.variants = {"program"}, .cases = 1}};
  Program program{.folder = box / ""};
  Station station{.environment = box.environment,
                  .show = [](const std::string&, const std::string&) {},
                  .keep_output = [](const std::string& variant, const char*,
                                    const std::string&) { return variant; },
                  .gpu = Probe{.cards = {Card{}}}};
  const ProgramTask task{step, program, {}, "program", station};

  explicit Script(const std::string& text, bool is_cuda = false) {
    box.write_program("program", text);
    program.executables[{"program", {}}] = {.command = {box / "program"},
                                            .needs_gpu = is_cuda,
                                            .stamp = os::file_stamp(box / "program")};
  }

  [[nodiscard]] Evidence examined(const std::vector<Pass>& passes) const {
    return examine(step.experiment, *program_executor(task), {.variants = {"program"}}, {passes})
        .rows.at(0);
  }
};

ProgramTrace launching(const OwnKernel& kernel) {
  return {
      .kernel_runs = kernel.launches, .kernels = {{.own = true}}, .habits = {.kernels = {kernel}}};
}

/// Traces the script, and makes believe that it launched a kernel.
std::vector<Evidence> trace_with_kernel(Bench& bench) {
  trace_program(bench);
  bench.traced.value().rows.at(0).program->trace = launching({"k", 0, 1});
  return {};
}

std::vector<Evidence> initcheck_objects(Bench& /*bench*/) {
  return {{.variant = "program", .diagnoses = {{SanitizerTool::initcheck, {Complaint{}}}}}};
}

/// The check runs that the sanitizer's pass asks for after that trace, and then its gaps.
std::string sanitized(const ProgramTrace& trace, const Experiment& experiment = {},
                      double cost = 0) {
  Strings titles;
  ScriptedExecutor executor([&](const Job& job, const std::string& variant, Attempt& attempt) {
    attempt.rows = {{.variant = variant, .program = Observed{.trace = trace}}};
    attempt.cost = cost;
    if (job.tool.empty()) return;
    titles.push_back(job.title);
    os::write_file(os::Path(job.tool_folders.at(0)) / "log", "========= ERROR SUMMARY: 0 errors\n");
  });
  ::setenv("CULAB_SANITIZER", "/bin/true", 1);
  const Evidence row =
      examine(experiment, executor, {.variants = {"program"}},
              {{trace_program, check_accesses, sanitize_further}, {note_late_kernels}})
          .rows.at(0);
  ::unsetenv("CULAB_SANITIZER");
  for (const Gap& gap : row.not_checked)
    titles.push_back((gap.optional ? "without " : "missing ") + gap.check);
  return join(titles, ", ");
}

/// A program that reports these events through the ring, as the injected library would.
Evidence traced_with(const std::vector<event::Event>& events, const Watched& run = {},
                     double most_cost = 1) {
  const Script script(":");
  Tracer tracer(script.task, most_cost);
  os::Command command;
  Listeners listeners;
  tracer.attach(command, listeners);
  listeners.start();
  listeners.event({1, event::StartUp{}});
  for (const event::Event& event : events) listeners.event({1, event});
  Evidence row{.program = Observed{}};
  take_trace(tracer.finish(run), nullptr, row);
  return row;
}

}  // namespace

TEST_CASE("poison is blamed for a line or a file only if that comes back without it") {
  const auto blamed_for = [](const std::string& text) {
    const Evidence row = Script(text).examined({trace_with_kernel, initcheck_objects, try_poison});
    CHECK(gaps_of(row) == "");
    return find_incident(row, Symptom::poison_matters) != nullptr;
  };
  CHECK(blamed_for(std::string("echo sum $") + poison_variable));
  CHECK(blamed_for(std::string("echo sum $") + poison_variable + " >out.txt"));
  CHECK_FALSE(blamed_for("echo steady; echo steady >>out.txt"));
  CHECK_FALSE(blamed_for("od -An -N4 -tu4 /dev/urandom | tee out.txt"));
}

TEST_CASE("of two overloads, the one that reads unwritten shared memory is blamed") {
  const auto trace_with_overloads = [](Bench& bench) {
    trace_program(bench);
    ProgramTrace trace =
        launching({.symbol = "_Z3sumPf", .launches = 1, .uses_shared_memory = true});
    trace.habits.kernels.push_back(
        {.symbol = "_Z3sumPd", .launches = 1, .uses_shared_memory = true});
    bench.traced.value().rows.at(0).program->trace = trace;
    return std::vector<Evidence>{};
  };
  const Script script(std::string("case ${") + poison_shared_variable +
                      "-none} in '' | _Z3sumPd) echo sum nan ;; *) echo sum 7.5 ;; esac");
  const Evidence row = script.examined({trace_with_overloads, try_poison_in_shared_memory});
  REQUIRE(row.hazards.size() == 1);
  CHECK(row.hazards[0].kind == HazardKind::unwritten_shared);
}

TEST_CASE("a check run keeps what the user has put in the loader's lists") {
  const Script script("echo $LD_PRELOAD");
  ::setenv("LD_PRELOAD", "libm.so.6", 1);
  const Attempt attempt = program_executor(script.task)
                              ->attempt({.variants = {"program"},
                                         .mode = Mode::bare,
                                         .limit = 30,
                                         .environment = {"LD_PRELOAD=libdl.so.2"}});
  ::unsetenv("LD_PRELOAD");
  REQUIRE(attempt.outputs != nullptr);
  CHECK_CONTAINS(attempt.outputs->at(standard_output), "libdl.so.2:");
  CHECK_CONTAINS(attempt.outputs->at(standard_output), "libm.so.6");
}

TEST_CASE("the trace chooses the sanitizer's tools, and each that is left out leaves a gap") {
  const OwnKernel once{"k", 0, 1}, often{"k", 0, 100'000};
  ProgramTrace with_shared = launching({.symbol = "k", .launches = 1, .uses_shared_memory = true});
  CHECK(sanitized({}) == "");
  CHECK(sanitized({.kernels = {KernelSite{}}}) == "without sanitizer");
  CHECK(sanitized(launching(once)) == "memcheck, initcheck");
  CHECK(sanitized(with_shared) == "memcheck, initcheck, racecheck");
  CHECK(sanitized(launching(often)) == "memcheck, initcheck, without sanitizer, without sanitizer");
  CHECK(sanitized(launching(often), {.thorough = true}) == "memcheck, initcheck");
  CHECK(sanitized(launching(once), {.quick = true}) == "without sanitizer");
  with_shared.habits.kernels[0].hands_over = true;
  CHECK(sanitized(with_shared) == "memcheck, initcheck, without hand-over");
  with_shared.fault = GpuFault{};
  CHECK(sanitized(with_shared) == "memcheck");
}

TEST_CASE("a kernel that is first launched late gets a run of the sanitizer of its own") {
  ProgramTrace trace = launching({"early", 0, 100'000});
  trace.habits.kernels.push_back({"late", 100'000, 1});
  CHECK(sanitized(trace).starts_with("memcheck, memcheck, initcheck"));
}

TEST_CASE("the budget ends the sanitizer's runs, but for a tool that the config names") {
  const ProgramTrace trace = launching({"k", 0, 1});
  CHECK(sanitized(trace, {}, 3) == "memcheck, missing initcheck");
  CHECK(sanitized(trace, {.sanitize = {SanitizerTool::initcheck}}, 9) ==
        "initcheck, missing memcheck");
}

TEST_CASE("a program that dies or hangs under the sanitizer is not taken for clean") {
  for (const auto& [ending, why] :
       {words("echo out of memory >&2; exit 9", "code 9. It said: \"out of memory\""),
        words("sleep 1000", "--thorough gives it longer")}) {
    const Script script(":");
    script.box.write_program(
        "tool", "[ $1 != --help ] || exit; echo '========= ERROR SUMMARY: 0 errors' >\"$2\"\n" +
                    std::string(ending));
    ::setenv("CULAB_SANITIZER", (script.box / "tool").c_str(), 1);
    const Evidence row = script.examined({trace_with_kernel, check_accesses});
    ::unsetenv("CULAB_SANITIZER");
    CHECK_CONTAINS(gaps_of(row), why);
  }
}

TEST_CASE("a program that can no longer be run refuses its check runs") {
  const Script script(":");
  std::filesystem::remove(script.box / "program");
  CHECK_FALSE(program_executor(script.task)->attempt({.mode = Mode::bare}).refusal.empty());
}

TEST_CASE("a pass that finds no room leaves a gap, and the real run keeps its row") {
  const Pass no_room = [](Bench& /*bench*/) -> std::vector<Evidence> {
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device));
  };
  const Evidence row = Script("echo done").examined({trace_program, no_room});
  CHECK(row.output == "done\n");
  CHECK_CONTAINS(gaps_of(row), "a check run could not be made");
}

TEST_CASE("a traced run that never reached CUDA vouches for nothing") {
  CHECK(gaps_of(Script("mkdir output").examined({trace_program, check_accesses})) == "");
  CHECK(gaps_of(Script("echo done", true).examined({trace_program, check_accesses})) ==
        "Anything that it does with CUDA: its traced run made no call to CUDA.\n");
}

TEST_CASE("a trace that lacks something says so and gives no totals") {
  CHECK_FALSE(traced_with({}).program->trace.value().partial);
  for (const auto& [row, why] : {std::pair{traced_with({event::RecordsDropped{}}), "CUPTI dropped"},
                                 {traced_with({}, {.lost_events = true}), "went on untraced"},
                                 {traced_with({}, {}, 0), "tracing was stopped"}}) {
    CHECK(row.program->trace.value().partial);
    CHECK_CONTAINS(gaps_of(row), why);
  }
  CHECK(traced_with({event::MigrationsRefused{}}).not_checked.empty());
  CHECK_CONTAINS(traced_with({event::MigrationsRefused{},
                              event::Call{.action = event::Action::allocate_managed}})
                     .not_checked.at(0)
                     .what,
                 "Managed memory");
}
