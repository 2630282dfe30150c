#include "program/examine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "build/nvcc.hpp"
#include "program/explain.hpp"
#include "program/figures.hpp"
#include "program/rules/rules.hpp"
#include "program/sanitize.hpp"
#include "program/trace/stacks.hpp"
#include "program/traced_run.hpp"
#include "program/warnings.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr std::size_t spans_for_experiment = 20'000, least_spans = 200;
constexpr double least_trace_limit = 10, tracing_slowdown = 5;
constexpr double least_jitter = 2e-3;  // Of starting any process.

os::Command command_for(const ProgramTask& task, const Executable& executable,
                        const os::Path& scratch) {
  const Program& program = *task.step.program;
  os::Command command{executable.command, task.environment, program.folder, "/dev/null"};
  for (const std::string& argument : program.arguments)
    command.arguments.push_back(fill_in(program, argument, task.params));
  set_variable(command, "PYTHONUNBUFFERED", "1");  // Or a crash would lose its output.
  for (const std::string& entry : program.environment) {
    const std::size_t sign = entry.find('=');
    set_variable(command, entry.substr(0, sign),
                 fill_in(program, entry.substr(sign + 1), task.params));
  }
  if (!program.input_file.empty())
    command.input = command.folder / with_home(fill_in(program, program.input_file, task.params));
  if (!program.input.empty())
    os::write_file(command.input = scratch / "input", fill_in(program, program.input, task.params));
  return command;
}

struct PlainRun {
  Watched watched;
  std::map<std::string, double> figures;
  SourceLine stopped_at;
  bool wanted_input = false;

  [[nodiscard]] bool ended_well() const { return watched.exit.ok() && !watched.timed_out; }
};

/// The injected library only waits for a bad ending here.
PlainRun run_plainly(const os::Command& command, const ProgramTask& task) {
  const Step& step = task.step;
  PlainRun run;
  FigureReader out(step.program->metrics), err(step.program->metrics);
  Texts texts;
  event::TextId last_stack = 0;
  const auto handle = [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    if (const auto* signal = std::get_if<event::Signal>(&entry.event)) last_stack = signal->stack;
    run.wanted_input |= std::holds_alternative<event::InputEnded>(entry.event);
  };
  run.watched = watch(command, task.for_profiler ? INFINITY : step.experiment.timeout,
                      {[&](std::string_view text) { out.add(text); },
                       [&](std::string_view text) { err.add(text); }, handle});
  run.figures = out.finish();
  run.figures.merge(err.finish());
  if (!run.ended_well()) run.stopped_at = texts.stack(last_stack).place;
  return run;
}

/// The last stands for them all. They stop at the first that fails.
std::vector<PlainRun> repeat_plainly(const os::Command& command, const ProgramTask& task,
                                     int count) {
  std::vector<PlainRun> runs{run_plainly(command, task)};
  while (std::cmp_less(runs.size(), count) && runs.back().ended_well())
    runs.push_back(run_plainly(command, task));
  return runs;
}

void take_ending(const PlainRun& run, const ProgramTask& task, Result& result) {
  const Watched& watched = run.watched;
  result.output = watched.out;
  Observed& observed = result.program.emplace(Observed{.killed = watched.exit.signal != 0,
                                                       .timed_out = watched.timed_out,
                                                       .stopped_at = run.stopped_at,
                                                       .errors = watched.err});
  if (!watched.exit.ok()) observed.ending = describe(watched.exit);
  if (watched.timed_out)
    observed.ending =
        "did not finish within " + format_quantity(task.step.experiment.timeout, Unit::seconds);

  const Program& program = *task.step.program;
  if (run.wanted_input && program.input.empty() && program.input_file.empty())
    result.notes.emplace_back(
        "It tried to read input, and was given none. Pipe some to culab, or set 'stdin' in a "
        "config.");
  if (watched.left_children)
    result.notes.emplace_back("Processes that it started outlived it by a second, and were ended.");
}

void take_figures(const std::vector<PlainRun>& runs, const Program& program, Result& result) {
  // One run says nothing of the spread, most of which comes from starting CUDA.
  const auto& trace = result.program->trace;
  const double jitter = least_jitter + (trace ? trace->shares.start_up / 2 : 0);
  const double doubt = runs.size() > 1 ? 0 : jitter;
  std::vector<Interval> times;
  for (const PlainRun& run : runs) {
    const double seconds = run.watched.end - run.watched.start;
    times.push_back({seconds, std::max(0.0, seconds - doubt), seconds + doubt});
  }
  result.seconds = runs.size() > 1 ? combine(times) : times[0];
  result.timing = {.samples = runs.size(),
                   .processes = static_cast<int>(runs.size()),
                   .resolution = std::max(doubt, least_jitter)};

  for (const OutputMetric& metric : program.metrics) {
    const auto lacks_it = [&](const PlainRun& run) { return !run.figures.contains(metric.name); };
    if (std::ranges::any_of(runs, lacks_it)) {
      result.notes.push_back(
          fmt::format("No line of its output fits the pattern of '{}'.", metric.name));
      continue;
    }
    std::vector<double> values;
    values.reserve(runs.size());
    for (const PlainRun& run : runs) values.push_back(run.figures.at(metric.name));
    const auto [least, most] = std::ranges::minmax(values);
    result.metrics[metric.name] = least == most ? least : mean(values);
    if (least != most) result.program->ranges.push_back({metric.name, least, most});
  }
}

void look_closer(const os::Command& command, const Watched& plain, const ProgramTask& task,
                 bool is_cuda, Result& result) {
  const Experiment& experiment = task.step.experiment;
  Observed& observed = *result.program;
  const double seconds = plain.end - plain.start;
  const double limit = plain.timed_out ? std::min(least_trace_limit, experiment.timeout)
                                       : least_trace_limit + tracing_slowdown * seconds;
  const std::size_t rows = experiment.cases * experiment.variants.size();
  const auto [traced, outcome] = trace_program(
      command, limit, std::max(least_spans, spans_for_experiment / rows), plain, observed);

  if (outcome == Tracing::saw_no_cuda) {
    // It may have stopped early for something that its first run left.
    if (is_cuda || !end_alike(traced, plain))
      observed.not_looked_for.emplace_back(
          "Anything that it does with CUDA: its traced run, which was not its first, made no call "
          "to CUDA.");
    return;
  }
  if (plain.timed_out || (outcome == Tracing::failed && !is_cuda)) {
    observed.not_looked_for.push_back(
        fmt::format("{}: {}.", what_the_sanitizer_finds,
                    plain.timed_out ? "it did not finish" : "its kernels may be a library's"));
    return;
  }
  sanitize_program(command, seconds, experiment, result);
  const auto objects = [](const Diagnosis& diagnosis) {
    return diagnosis.pass == Pass::initcheck && !diagnosis.complaints.empty();
  };
  if (observed.trace && std::ranges::any_of(result.diagnoses, objects))
    observed.poison_matters = poison_matters(command, limit, plain, traced);
  if (experiment.explain && observed.trace && !observed.trace->fault)
    explain_program(command, 2 * limit, result);
}

void examine(const ProgramTask& task, const Executable& executable, Result& result) {
  const Program& program = *task.step.program;
  const os::TemporaryFolder scratch;
  const os::Command command = command_for(task, executable, scratch.path());
  const bool once = task.for_profiler || program.once, has_gpu = !task.gpu.cards.empty();
  const auto runs = repeat_plainly(command, task, once ? 1 : task.step.experiment.measure.repeats);
  take_ending(runs.back(), task, result);

  if (has_gpu && !once) {
    look_closer(command, runs.back().watched, task, executable.needs_gpu, result);
  } else {
    result.program->not_looked_for.push_back(
        fmt::format("Anything that it does with CUDA: {}.",
                    has_gpu ? "it was to run only once" : "there is no GPU"));
  }
  if (runs.back().ended_well()) take_figures(runs, program, result);
  judge_program(result, has_gpu ? task.gpu.cards.data() : nullptr);
}

}  // namespace

Result examine_program(const ProgramTask& task) {
  const Program& program = *task.step.program;
  const Executable& executable =
      program.executables.at({task.variant, definitions_for(program, task.params)});
  Result result{.variant = task.variant,
                .findings = read_compiler_warnings(executable.warnings, program.folder)};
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
      examine(task, executable, result);
    } catch (const std::system_error& error) {
      mark_failed(result, Status::error, fmt::format("It could not be run: {}.", error.what()));
    }
  }
  return result;
}

}  // namespace culab
