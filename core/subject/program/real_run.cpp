#include "subject/program/real_run.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/signals.hpp"
#include "subject/program/transcript.hpp"

namespace culab {
namespace {

constexpr double least_jitter = 2e-3;  // Of starting any process.

void keep_output(const ProgramTask& task, const char* stream, Transcript& transcript,
                 RealRun& run) {
  std::string text = transcript.take_text();
  if (task.step.foreground || text.empty()) return;
  if (transcript.was_cut())
    run.output_lost = "Only the first 64 MiB of each stream of its output were kept.";
  try {
    run.output_files.push_back(task.station.keep_output(task.variant, stream, std::move(text)));
  } catch (const std::system_error& error) {
    // The row must still be stored, or resuming would run the program again.
    run.output_lost = fmt::format("Its whole output could not be kept: {}.", error.what());
  }
}

void describe_figure(const std::string& name, const Figures& figures, Evidence& row) {
  const Figure figure = figures.contains(name)
                            ? figures.at(name)
                            : Figure{.problem = "no line of its output fits the pattern"};
  if (!figure.problem.empty()) {
    row.not_checked.push_back(
        {"metric", fmt::format("The value of '{}'", name), figure.problem + "."});
  } else if (std::isfinite(figure.value)) {
    row.metrics[name] = figure.value;
  } else {
    row.metrics[name] = NAN;  // Results cannot hold infinity, and no bound takes NaN.
    row.incidents.push_back(
        {Symptom::not_finite, fmt::format("It printed {} for '{}'.", figure.value, name)});
  }
}

}  // namespace

/// Unless it is traced, the injected library only waits for a bad ending.
RealRun run_for_real(const ProgramTask& task, const os::Command& command, StandardInput& input,
                     double limit, std::optional<double> tracing_cost, const os::Path& layer) {
  const bool foreground = task.step.foreground;
  RealRun run{.limit = limit};
  Transcript out(task.program.metrics, !foreground), err(task.program.metrics, !foreground);
  Texts texts;
  event::TextId last_stack = 0;
  WatchRequest request{
      .order = {command, layer.empty() ? fence::Mode::real : fence::Mode::recorded, false, layer},
      .foreground = foreground,
      .limit = limit};
  Listeners& listeners = request.listeners;
  listeners.out = [&](std::string_view text) { out.add(text); };
  listeners.err = [&](std::string_view text) { err.add(text); };
  listeners.event = [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    if (const auto* signal = std::get_if<event::Signal>(&entry.event)) last_stack = signal->stack;
    run.wanted_input |= std::holds_alternative<event::InputEnded>(entry.event);
  };
  listeners.waits_for_children = [&] {
    task.show("waiting for the processes that it started; Ctrl-C ends them");
  };
  Tracer tracer(task, tracing_cost.value_or(0));
  if (tracing_cost) tracer.attach(request.order.command, listeners);

  run.watched = watch(request, input);
  const os::Uninterrupted until_it_is_reported;
  run.figures = join_streams(out.figures(), err.figures());
  keep_output(task, "stdout", out, run);
  keep_output(task, "stderr", err, run);
  if (!run.watched.ended_well()) run.stopped_at = texts.stack(last_stack).place;
  if (tracing_cost) run.tracing = tracer.finish(run.watched);
  return run;
}

void describe_ending(const ProgramTask& task, const RealRun& run, Evidence& row) {
  const Watched& watched = run.watched;
  Observed& observed = *row.program;
  row.output = watched.out;
  observed.errors = watched.err;
  observed.output_files = run.output_files;
  if (watched.timed_out) {
    observed.timed_out = true;
    observed.ending = "did not finish within " + format_quantity(run.limit, Unit::seconds);
  } else if (watched.output_error != 0 && watched.output_error != EPIPE) {
    observed.ending =
        fmt::format("could not write its output ({})", std::strerror(watched.output_error));
  } else if (!watched.interrupted && !watched.exit.ok()) {
    observed.killed = watched.exit.signal != 0;
    observed.ending = os::describe(watched.exit);
  }
  if (!observed.ending.empty()) observed.stopped_at = run.stopped_at;

  const auto note_if = [&](bool condition, Symptom symptom, const std::string& text) {
    if (condition) row.incidents.push_back({symptom, text});
  };
  const bool had_input =
      task.step.foreground || !task.program.input.empty() || !task.program.input_file.empty();
  note_if(run.wanted_input && !had_input, Symptom::wanted_input,
          "It tried to read input, and was given none.");
  note_if(watched.children == Children::left_running, Symptom::left_processes,
          "Processes that it started were still running when it ended, and were left to run.");
  note_if(watched.children == Children::ended, Symptom::left_processes,
          "Processes that it started were still running at the time limit or the interruption, and "
          "were ended.");
  note_if(watched.output_error == EPIPE, Symptom::output_cut,
          "The pipe that its output went to was closed before it had finished, as `| head` does.");
  note_if(!run.output_lost.empty(), Symptom::output_cut, run.output_lost);
  note_if(watched.interrupted, Symptom::interrupted,
          fmt::format("It was interrupted, and then {}.", describe(watched.exit)));
}

void describe_time(const ProgramTask& task, const RealRun& run, Evidence& row) {
  for (const OutputMetric& metric : task.program.metrics)
    describe_figure(metric.name, run.figures, row);

  // One run says nothing of the spread, most of which comes from starting CUDA.
  const auto& trace = row.program->trace;
  const double jitter = least_jitter + (trace ? trace->shares.start_up / 2 : 0);
  row.timing = {.samples = 1,
                .traced = run.tracing && trace,
                .resolution = task.step.experiment.measure.repeats > 1 ? least_jitter : jitter};
  const double seconds = run.watched.seconds();
  if (run.watched.paused) {
    row.not_checked.push_back(
        {"time", "The time of one run", "it was paused, as by Ctrl-Z.", true});
  } else {
    row.seconds = {seconds, std::max(0.0, seconds - jitter), seconds + jitter};
  }
}

}  // namespace culab
