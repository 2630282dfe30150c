#include "subject/program/examine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/signals.hpp"
#include "build/nvcc.hpp"
#include "judge/rules.hpp"
#include "subject/program/explain.hpp"
#include "subject/program/poison.hpp"
#include "subject/program/sanitize.hpp"
#include "subject/program/warnings.hpp"

namespace culab {
namespace {

constexpr double traced_check_limit = 6;  // A longer program is traced in its real run.
constexpr double most_tracing_cost = 3;   // Of that, in seconds.
constexpr double least_explain_limit = 20, explain_slowdown = 10;
constexpr const char* all_of_cuda = "Anything that it does with CUDA";

os::Command command_for(const ProgramTask& task, const Executable& executable) {
  const Program& program = *task.step.program;
  os::Command command{executable.command, task.environment, program.folder};
  for (const std::string& argument : program.arguments)
    command.arguments.push_back(fill_in(program, argument, task.params));
  // Or a crash or a timeout would lose the output of a row, which only the report shows.
  if (!program.foreground && executable.command.back().ends_with(".py"))
    set_variable(command, "PYTHONUNBUFFERED", "1");
  for (const std::string& entry : program.environment) {
    const std::size_t sign = entry.find('=');
    set_variable(command, entry.substr(0, sign),
                 fill_in(program, entry.substr(sign + 1), task.params));
  }
  return command;
}

bool is_lack_of_space(const std::error_code& code) {
  return code == std::errc::no_space_on_device || code == std::errc::file_too_large ||
         code.value() == EDQUOT;
}

StandardInput input_for(const ProgramTask& task) {
  const Program& program = *task.step.program;
  if (program.foreground) return StandardInput::from_culabs_own();
  if (!program.input.empty())
    return StandardInput::from_text(fill_in(program, program.input, task.params));
  if (program.input_file.empty()) return StandardInput::from_file("/dev/null");
  return StandardInput::from_file(os::Path(program.folder) /
                                  with_home(fill_in(program, program.input_file, task.params)));
}

/// The check runs come first, so that they find the files as the real run will. Only for a program
/// that reads what is typed or piped as it goes must the real run come before them.
class Examination {
 public:
  Examination(const ProgramTask& task, const Executable& executable, Result& result)
      : task_(task),
        experiment_(task.step.experiment),
        program_(*task.step.program),
        is_cuda_(executable.needs_gpu),
        command_(command_for(task, executable)),
        input_(input_for(task)),
        real_(task, command_, input_),
        result_(result),
        observed_(result.program.emplace({})) {}

  WholeOutput run();

 private:
  void make_runs();
  void check_then_run();
  void run_then_check(double spent);
  void check(CheckRuns& checks);
  void look_closer(CheckRuns& checks, const CheckRun& first);
  void stop_checking(const std::string& why);
  void explain_lack_of_passes(double checked_seconds);
  void conclude();

  [[nodiscard]] int repeats() const { return experiment_.measure.repeats; }
  [[nodiscard]] bool is_bounded() const { return !experiment_.quick && !experiment_.thorough; }
  [[nodiscard]] double tracing_cost() const { return is_bounded() ? most_tracing_cost : INFINITY; }

  const ProgramTask& task_;
  const Experiment& experiment_;
  const Program& program_;
  bool is_cuda_;
  os::Command command_;
  StandardInput input_;
  RealRuns real_;
  std::optional<Tracing> checked_;  // The traced check run.
  Result& result_;
  Observed& observed_;
};

void Examination::stop_checking(const std::string& why) {
  const bool began = !result_.diagnoses.empty();
  miss(observed_, began ? "What the remaining check runs find" : what_the_sanitizer_finds, why);
  if (!experiment_.explain) return;
  result_.profiles.clear();
  result_.unexplained = "its check runs could not be made";
}

void Examination::look_closer(CheckRuns& checks, const CheckRun& first) {
  const std::optional<ProgramTrace>& trace = checked_->trace;
  if (!trace && checked_->problem.empty()) return;  // It made no call to CUDA.
  if (first.timed_out && first.seconds() >= task_.time_limit())
    return miss(observed_, what_the_sanitizer_finds, "it did not finish.");
  if (!trace && !is_cuda_)
    return miss(observed_, what_the_sanitizer_finds, "its kernels may be a library's.");
  sanitize_program(checks, command_, *checked_, experiment_, result_);

  const auto objects = [](const Diagnosis& diagnosis) {
    return diagnosis.pass == SanitizerPass::initcheck && !diagnosis.complaints.empty();
  };
  if (trace && std::ranges::any_of(result_.diagnoses, objects)) {
    const std::optional<bool> matters = poison_matters(checks, command_, first);
    observed_.poison_matters = matters.value_or(false);
    if (!matters)
      miss(observed_, "Whether memory that was never written changes the output",
           "no time was left to try. --thorough gives it longer.");
  }
  if (experiment_.explain && trace && !trace->fault)
    explain_program(checks, command_, *trace,
                    least_explain_limit + explain_slowdown * first.seconds(), result_);
}

/// Lets NeedsInput and Interrupted through.
void Examination::check(CheckRuns& checks) {
  const bool asked_for_more =
      experiment_.thorough || experiment_.explain || !experiment_.sanitize.empty();
  const double limit = std::min(task_.time_limit(), asked_for_more ? INFINITY : traced_check_limit);
  try {
    Tracer tracer(task_, INFINITY);
    os::Command command = command_;
    Listeners listeners;
    tracer.attach(command, listeners);
    const CheckRun first = checks.run("trace", command, limit, listeners);
    checked_ = tracer.finish(first);
    look_closer(checks, first);
  } catch (const ChecksStopped& stopped) {
    stop_checking(stopped.what());
  } catch (const std::system_error& error) {
    // Before the real run, the row can still be put off until there is room.
    if (!real_.any() && is_lack_of_space(error.code())) throw;
    stop_checking(fmt::format("a check run could not be made: {}.", error.what()));
  }
}

void Examination::run_then_check(double spent) {
  const os::TemporaryFolder layer;
  const os::Path earlier = program_.safe_to_rerun ? os::Path() : layer.path();
  checked_.reset();
  result_.diagnoses.clear();
  result_.profiles.clear();
  observed_ = {};
  real_.run(repeats(), {}, earlier);
  os::throw_if_interrupted();

  const std::string& unrecorded = real_.last().refused;
  const std::string obstacle = unrecorded.empty() ? input_.why_not_repeatable()
                                                  : explain_refusal_of("the real run", unrecorded);
  if (!obstacle.empty())
    return miss(observed_, all_of_cuda, obstacle + " --quick traces the real run.");
  CheckRuns checks(task_, input_, earlier, spent);
  check(checks);
}

void Examination::check_then_run() {
  CheckRuns checks(task_, input_);
  try {
    check(checks);
  } catch (const NeedsInput&) {
    return run_then_check(checks.spent());
  }
  task_.show("the real run");
  const bool traced_whole = checked_ && !checked_->run.timed_out;
  real_.run(repeats(), traced_whole ? std::nullopt : std::optional(tracing_cost()));
}

void Examination::make_runs() {
  const bool once = task_.for_profiler || program_.once;
  if (once || task_.gpu.cards.empty()) {
    observed_.not_looked_for.push_back(
        fmt::format("{}: {}.", all_of_cuda,
                    task_.gpu.cards.empty() ? "there is no GPU" : "it was to run only once"));
    return real_.run(once ? 1 : repeats());
  }
  if (experiment_.quick) {
    if (experiment_.sanitize.empty())
      observed_.not_looked_for.push_back(
          fmt::format("{}: this was a quick run.", what_the_sanitizer_finds));
    if (experiment_.sanitize.empty() && !experiment_.explain)
      return real_.run(repeats(), tracing_cost());
  }
  const std::string obstacle = why_no_check_runs(program_);
  if (obstacle.empty()) return check_then_run();
  stop_checking(obstacle);
  real_.run(repeats(), tracing_cost());
}

/// The traced check run called for no pass. If it was cut short, the real run may show otherwise.
void Examination::explain_lack_of_passes(double checked_seconds) {
  if (!observed_.trace || observed_.trace->kernels.empty()) return;
  if (std::ranges::none_of(observed_.trace->kernels, &KernelSite::own))
    return observed_.not_looked_for.push_back(
        fmt::format("{}: all its kernels are a library's.", what_the_sanitizer_finds));
  miss(observed_, what_the_sanitizer_finds,
       fmt::format("it launched no kernel of its own in the first {}. --thorough waits for one.",
                   format_quantity(checked_seconds, Unit::seconds)));
}

void Examination::conclude() {
  const bool needed_no_pass =
      checked_ && result_.diagnoses.empty() && !observed_.incomplete && !experiment_.quick;
  const double checked_seconds = checked_ ? checked_->run.seconds() : 0;
  if (real_.tracing) {
    take_trace(std::move(*real_.tracing), nullptr, observed_);
  } else if (checked_) {
    take_trace(std::move(*checked_), real_.any() ? &real_.last() : nullptr, observed_);
    if (is_cuda_ && !observed_.trace && !observed_.incomplete)
      miss(observed_, all_of_cuda, "its traced run made no call to CUDA.");
  }
  if (needed_no_pass) explain_lack_of_passes(checked_seconds);

  if (real_.any()) real_.describe(result_);
  observed_.interrupted |= !real_.any();
  result_.postponed = observed_.interrupted && os::interrupted();
  judge_program(result_, task_.gpu.cards.empty() ? nullptr : task_.gpu.cards.data());

  if (observed_.interrupted && result_.status == Status::ok && !result_.seconds)
    mark_failed(result_, Status::error,
                real_.any()
                    ? fmt::format("It was interrupted, and then {}.", describe(real_.last().exit))
                    : "It was interrupted before its real run.");
}

WholeOutput Examination::run() {
  try {
    make_runs();
  } catch (const os::Interrupted&) {
    if (!checked_ && !real_.any()) throw;
    miss(observed_, "What the remaining check runs find", "culab was interrupted.");
    result_.profiles.clear();
  }
  const os::Uninterrupted until_it_is_reported;
  conclude();
  return std::move(real_.output);
}

}  // namespace

Examined examine_program(const ProgramTask& task) {
  const Program& program = *task.step.program;
  const Executable& executable =
      program.executables.at({task.variant, definitions_for(program, task.params)});
  Examined examined{{.variant = task.variant,
                     .findings = read_compiler_warnings(executable.warnings, program.folder)}};
  Result& result = examined.result;
  if (!executable.failure.empty()) {
    mark_failed(result, Status::error, "It does not compile with these values.");
    result.output = executable.failure;
  } else if (executable.needs_gpu && task.gpu.cards.empty()) {
    mark_failed(result, Status::skipped, task.gpu.problem);
  } else if (os::file_stamp(executable.command.back()) != executable.stamp) {
    mark_failed(
        result, Status::error,
        "Its file was replaced or removed during the run. Put it back and add --resume, or run "
        "again.");
    result.postponed = true;
  } else {
    try {
      examined.output = Examination(task, executable, result).run();
    } catch (const std::system_error& error) {
      result.program = {};
      result.postponed = is_lack_of_space(error.code());
      mark_failed(
          result, Status::error,
          fmt::format("It could not be run: {}{}.", error.what(),
                      result.postponed ? "; make room there or set TMPDIR, and add --resume" : ""));
    }
  }
  return examined;
}

}  // namespace culab
