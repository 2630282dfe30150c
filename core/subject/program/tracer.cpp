#include "subject/program/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "execute/worker_process.hpp"
#include "subject/program/compare_output.hpp"

namespace culab {
namespace {

constexpr std::size_t most_searched_bytes = std::size_t{256} << 10;
constexpr std::size_t spans_for_experiment = 20'000, least_spans = 200;
constexpr double worker_limit = 30;
constexpr double cost_of_an_event = 1.5e-6;  // A launch makes two.

std::uint64_t nanoseconds(double seconds) {
  return static_cast<std::uint64_t>(seconds * 1e9);
}

void describe_errors(ProgramTrace& trace) {
  std::map<int, std::string> known;
  const auto describe_error = [&](int error) {
    if (!known.contains(error))
      known[error] =
          *ask_worker({"describe-error", std::to_string(error)}, worker_limit).explanation;
    return known[error];
  };
  for (FailedCall& call : trace.failures) call.explanation = describe_error(call.error);
  if (trace.fault) trace.fault->explanation = describe_error(trace.fault->error);
}

/// From "./a.cu:7: void k(int): block: [0,0,0], thread: [5,0,0] Assertion `i < n` failed."
SourceLine find_failed_assert(const std::string& errors, const os::Path& folder) {
  for (const std::string& line : split(errors, '\n')) {
    const std::size_t colon = line.find(':');
    if (contains(line, "thread: [") && contains(line, "Assertion `"))
      return quote({folder / line.substr(0, colon), std::atoi(&line[colon + 1])});
  }
  return {};
}

}  // namespace

void Tracer::attach(os::Command& command, Listeners& listeners) {
  inject_into_cuda(command);
  set_variable(command, clocks_variable, "1");
  listeners.start = [this] {
    const Experiment& experiment = task_.step.experiment;
    const std::size_t rows = experiment.cases * experiment.variants.size();
    reader_.emplace(nanoseconds(os::now()), std::max(least_spans, spans_for_experiment / rows));
  };
  const auto keep = [this](std::string_view text) {
    if (printed_.size() < most_searched_bytes) printed_ += text;
  };
  listen_too(listeners.out, keep);
  listen_too(listeners.err, keep);
  listen_too(listeners.event, [this](const Ring::Entry& entry) { add(entry); });
  listeners.traced_enough = [this] { return cost_ > most_cost_; };
}

void Tracer::add(const Ring::Entry& entry) {
  const auto* start_up = std::get_if<event::StartUp>(&entry.event);
  cost_ += start_up != nullptr && start_up->tracer ? seconds_between(start_up->start, start_up->end)
                                                   : cost_of_an_event;
  reader_->add(entry);
}

Tracing Tracer::finish(const Watched& run) {
  Tracing tracing{run, {}, reader_->problem()};
  if (cost_ > most_cost_)
    tracing.gap = fmt::format(
        "tracing was stopped once it had slowed the program by about {}. --quick or --thorough "
        "traces the whole run",
        format_quantity(most_cost_, Unit::seconds));
  if (reader_->dropped_records()) tracing.gap = "CUPTI dropped some of its records";
  if (reader_->uses_profiler())
    tracing.gap =
        "the program uses torch.profiler, and only one tool can have CUPTI at a time. So the trace "
        "may lack kernels, and so may the program's own profile in a traced run. --once leaves "
        "CUPTI to the program";
  if (run.lost_events)
    tracing.gap =
        "culab did not read the program's trace events for 10 s, so the program went on untraced";
  if (run.interrupted) tracing.gap = "the run was interrupted";
  if (!tracing.problem.empty() || !reader_->used_cuda()) return tracing;

  ProgramTrace& trace = tracing.trace.emplace(reader_->finish(nanoseconds(run.end), printed_));
  describe_errors(trace);
  if (trace.fault)
    trace.fault->assertion = find_failed_assert(run.err + run.out, task_.program.folder);
  tracing.lacks_migrations = reader_->lacks_migrations();
  return tracing;
}

void take_trace(Tracing tracing, const Watched* real, Evidence& row) {
  const Watched& run = tracing.run;
  if (!tracing.problem.empty())
    return row.not_checked.push_back(
        {trace_check, "Failed calls, faults, leaks, lost output, timers and where the time goes",
         tracing.problem + "."});
  if (real != nullptr && !real->interrupted && !end_alike(run, *real)) {
    tracing.gap =
        run.timed_out
            ? fmt::format(
                  "the traced run was stopped after {}. --quick or --thorough traces the whole run",
                  format_quantity(run.seconds(), Unit::seconds))
            : fmt::format("the traced run {}, unlike the real one. --quick traces the real run",
                          describe(run.exit));
  }
  if (!tracing.gap.empty())
    row.not_checked.push_back(
        {trace_check, "Leaks, the totals of kernels and copies, and faults that the trace missed",
         tracing.gap + "."});
  if (tracing.lacks_migrations)
    row.not_checked.push_back({trace_check, "Managed memory that moves back and forth",
                               "CUPTI does not report page migrations on this machine.", true});
  if (!tracing.trace) return;

  ProgramTrace& trace = row.program->trace.emplace(std::move(*tracing.trace));
  trace.partial = !tracing.gap.empty();
  if (trace.partial) trace.memory.clear();
  if (real != nullptr && !real->timed_out && !real->interrupted && !trace.unfinished.empty() &&
      !trace.fault && run.lines > real->lines)
    trace.lost_output = extra_lines(run.out, real->out);
}

}  // namespace culab
