#include "program/traced_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "execute/worker_process.hpp"
#include "program/compare_output.hpp"
#include "program/trace/reader.hpp"

namespace culab {
namespace {

constexpr std::size_t most_searched_bytes = std::size_t{256} << 10;
constexpr double worker_limit = 30;

std::uint64_t nanoseconds(double seconds) {
  return static_cast<std::uint64_t>(seconds * 1e9);
}

void explain_errors(ProgramTrace& trace) {
  std::map<int, std::string> known;
  const auto explain = [&](int error) {
    if (!known.contains(error))
      known[error] = *ask_worker({"explain", std::to_string(error)}, worker_limit).explanation;
    return known[error];
  };
  for (FailedCall& call : trace.failures) call.explanation = explain(call.error);
  if (trace.fault) trace.fault->explanation = explain(trace.fault->error);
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

TracedProgram trace_program(os::Command command, double limit, std::size_t most_spans,
                            const Watched& plain, Observed& observed) {
  set_variable(command, "CUDA_INJECTION64_PATH", injected_library());
  set_variable(command, clocks_variable, "1");
  TraceReader reader(nanoseconds(os::now()), most_spans);
  std::string printed;
  const auto keep = [&](std::string_view text) {
    if (printed.size() < most_searched_bytes) printed += text;
  };
  Watched traced =
      watch(command, limit, {keep, keep, [&](const Ring::Entry& entry) { reader.add(entry); }});

  if (!reader.problem().empty()) {
    observed.not_looked_for.push_back(fmt::format("{}: {}.", what_tracing_finds, reader.problem()));
    return {traced, Tracing::failed};
  }
  if (!reader.used_cuda()) return {traced, Tracing::saw_no_cuda};
  ProgramTrace& trace = observed.trace.emplace(reader.finish(nanoseconds(traced.end), printed));
  explain_errors(trace);
  if (trace.fault) trace.fault->assertion = find_failed_assert(traced.err, command.folder);
  if (!trace.unfinished.empty() && !trace.fault && !plain.timed_out && traced.lines > plain.lines)
    trace.lost_output = extra_lines(traced.out, plain.out);

  if (!end_alike(traced, plain)) {
    trace.memory.clear();
    observed.not_looked_for.push_back(
        fmt::format("Leaks, and whatever comes after the trace's end: the traced run {}, unlike "
                    "the first.",
                    traced.timed_out ? "was stopped after " + format_quantity(limit, Unit::seconds)
                                     : describe(traced.exit)));
  }
  return {traced, Tracing::done};
}

bool poison_matters(os::Command command, double limit, const Watched& plain,
                    const Watched& traced) {
  set_variable(command, "CUDA_INJECTION64_PATH", injected_library());
  os::Command poisoned_command = command;
  set_variable(poisoned_command, poison_variable, "1");
  const auto lines_of = [](const Watched& run) {
    return concat({run.timed_out ? "" : describe(run.exit)}, split(run.out + run.err, '\n'));
  };
  const auto run = [&](const os::Command& which) {
    return lines_of(watch(which, limit, {.event = [](const Ring::Entry& /*ignored*/) {}}));
  };

  // The lines that are in every run without poison, and in none with it.
  Strings lines = lines_of(plain);
  const auto keep_those_in = [&](const Strings& others) {
    std::erase_if(lines, [&](const std::string& line) { return !has(others, line); });
  };
  keep_those_in(lines_of(traced));
  // A line must go missing twice, or it may be one that varies seldom.
  for (int count = 0; count < 2 && !lines.empty(); ++count) {
    const Strings poisoned = run(poisoned_command);
    std::erase_if(lines, [&](const std::string& line) { return has(poisoned, line); });
  }
  // It must then come back, or it may be one that changes slowly, such as the time of day.
  if (!lines.empty()) keep_those_in(run(command));
  return !lines.empty();
}

}  // namespace culab
