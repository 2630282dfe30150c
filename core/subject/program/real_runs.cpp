#include "subject/program/real_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/signals.hpp"
#include "stats/estimate.hpp"
#include "subject/program/transcript.hpp"

namespace culab {
namespace {

constexpr double least_jitter = 2e-3;  // Of starting any process.

}  // namespace

/// Unless it is traced, the injected library only waits for a bad ending.
RealRuns::One RealRuns::run_once(std::optional<double> tracing_cost, const os::Path& layer) {
  const Program& program = *task_.step.program;
  One run{.traced = tracing_cost.has_value()};
  Transcript out(program.metrics, !program.foreground), err(program.metrics, !program.foreground);
  Texts texts;
  event::TextId last_stack = 0;
  WatchRequest request{
      .order = {command_, layer.empty() ? fence::Mode::real : fence::Mode::recorded, false, layer},
      .foreground = program.foreground,
      .limit = task_.time_limit()};
  Listeners& listeners = request.listeners;
  listeners.out = [&](std::string_view text) { out.add(text); };
  listeners.err = [&](std::string_view text) { err.add(text); };
  listeners.event = [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    if (const auto* signal = std::get_if<event::Signal>(&entry.event)) last_stack = signal->stack;
    run.wanted_input |= std::holds_alternative<event::InputEnded>(entry.event);
  };
  listeners.waits_for_children = [&] {
    task_.show("waiting for the processes that it started; Ctrl-C ends them");
  };
  Tracer tracer(task_, tracing_cost.value_or(0));
  if (run.traced) tracer.attach(request.order.command, listeners);

  run.watched = watch(request, input_);
  const os::Uninterrupted until_it_is_reported;
  run.figures = join_streams(out.figures(), err.figures());
  run.output_was_cut = !program.foreground && (out.was_cut() || err.was_cut());
  output = {out.take_text(), err.take_text()};
  if (!run.watched.ended_well()) run.stopped_at = texts.stack(last_stack).place;
  if (run.traced) tracing = tracer.finish(run.watched);
  return run;
}

void RealRuns::run(int count, std::optional<double> tracing_cost, const os::Path& layer) {
  wanted_ = count;
  try {
    for (int number = 1; number <= count && (!any() || last().ended_well()); ++number)
      runs_.push_back(run_once(number == 1 ? tracing_cost : std::nullopt, layer));
  } catch (const os::Interrupted&) {
    if (!any()) throw;
  }
}

void RealRuns::describe_ending(Result& result) const {
  const One& run = runs_.back();
  const Watched& watched = run.watched;
  const Program& program = *task_.step.program;
  Observed& observed = *result.program;
  result.output = watched.out;
  observed.errors = watched.err;
  observed.input = input_.summary();
  observed.interrupted =
      watched.interrupted || (watched.ended_well() && std::cmp_less(runs_.size(), wanted_));
  if (watched.timed_out) {
    observed.timed_out = true;
    observed.ending = "did not finish within " + format_quantity(task_.time_limit(), Unit::seconds);
  } else if (watched.output_error != 0 && watched.output_error != EPIPE) {
    observed.ending =
        fmt::format("could not write its output ({})", std::strerror(watched.output_error));
  } else if (!watched.interrupted && !watched.exit.ok()) {
    observed.killed = watched.exit.signal != 0;
    observed.ending = os::describe(watched.exit);
  }
  if (!observed.ending.empty()) observed.stopped_at = run.stopped_at;

  const auto note_if = [&](bool condition, const char* text) {
    if (condition) result.notes.emplace_back(text);
  };
  note_if(run.wanted_input && !program.foreground && program.input.empty() &&
              program.input_file.empty(),
          "It tried to read input, and was given none. Set 'stdin' or 'stdin_file' in the config.");
  note_if(watched.children == Children::left_running,
          "Processes that it started were still running when it ended, and were left to run.");
  note_if(watched.children == Children::ended,
          "Processes that it started were still running at the time limit or the interruption, and "
          "were ended.");
  note_if(watched.output_error == EPIPE,
          "The pipe that took its output was closed before its end.");
  note_if(run.output_was_cut, "Only the first 64 MiB of each stream of its output were kept.");
}

void RealRuns::describe_time(Result& result) const {
  std::vector<const One*> timed;
  for (const One& run : runs_) {
    if (run.watched.ended_well() && !run.watched.paused) timed.push_back(&run);
  }
  if (timed.size() > 1 && timed[0]->traced) timed.erase(timed.begin());
  if (std::ranges::any_of(runs_, [](const One& run) { return run.watched.paused; }))
    result.notes.emplace_back("A run was paused, as by Ctrl-Z, so its time is left out.");
  if (timed.empty()) return;

  // One run says nothing of the spread, most of which comes from starting CUDA.
  const auto& trace = result.program->trace;
  const double jitter = least_jitter + (trace ? trace->shares.start_up / 2 : 0);
  const double doubt = timed.size() > 1 ? 0 : jitter;
  std::vector<Interval> times;
  for (const One* run : timed) {
    const double seconds = run->watched.seconds();
    times.push_back({seconds, std::max(0.0, seconds - doubt), seconds + doubt});
  }
  result.seconds = timed.size() > 1 ? combine(times) : times[0];
  result.timing = {.samples = timed.size(),
                   .processes = static_cast<int>(timed.size()),
                   .resolution = std::max(doubt, least_jitter)};
  result.program->traced = timed[0]->traced && trace;
}

void RealRuns::describe_figures(Result& result) const {
  for (const OutputMetric& metric : task_.step.program->metrics) {
    std::vector<double> values;
    std::string problem;
    for (const One& run : runs_) {
      if (!run.watched.ended_well()) continue;
      const auto found = run.figures.find(metric.name);
      const Figure figure = found != run.figures.end()
                                ? found->second
                                : Figure{.problem = "no line of its output fits the pattern"};
      if (!figure.problem.empty()) problem = figure.problem;
      values.push_back(figure.value);
    }
    if (!problem.empty()) {
      result.notes.push_back(fmt::format("It has no value for '{}': {}.", metric.name, problem));
    } else if (const auto odd = std::ranges::find_if_not(
                   values, [](double value) { return std::isfinite(value); });
               odd != values.end()) {
      result.metrics[metric.name] = NAN;  // Results cannot hold infinity, and no bound takes NaN.
      result.notes.push_back(fmt::format("It printed {} for '{}'.", *odd, metric.name));
    } else if (!values.empty()) {
      const auto [least, most] = std::ranges::minmax(values);
      result.metrics[metric.name] = least == most ? least : mean(values);
      if (least != most) result.program->ranges.push_back({metric.name, least, most});
    }
  }
}

void RealRuns::describe(Result& result) const {
  describe_ending(result);
  if (!result.program->ending.empty()) return;
  describe_time(result);
  describe_figures(result);
}

}  // namespace culab
