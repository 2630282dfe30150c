// Traces one run of a program, which may be a check run or the real one.
#pragma once

#include "subject/program/task.hpp"
#include "subject/program/trace/reader.hpp"
#include "subject/program/watch.hpp"

namespace culab {

constexpr const char* trace_check = "trace";  // In a gap.

/// What came of it.
struct Tracing {
  Watched run;
  std::optional<ProgramTrace> trace;  // Nothing if it did not use CUDA, or if there is a problem.
  std::string problem;                // Why the tracer could not start.
  std::string gap;                    // Why the trace is partial, if it is.
  bool lacks_migrations = false;      // It uses managed memory, whose moves CUPTI would not count.
};

class Tracer {
 public:
  /// It stops tracing once that has cost the program about `most_cost` seconds.
  Tracer(const ProgramTask& task, double most_cost) : task_(task), most_cost_(most_cost) {}

  /// Adds to the command's environment, and to the listeners. They refer to this object.
  void attach(os::Command& command, Listeners& listeners);

  Tracing finish(const Watched& run);

 private:
  void add(const Ring::Entry& entry);

  const ProgramTask& task_;
  double most_cost_, cost_ = 0;
  std::optional<TraceReader> reader_;
  std::string printed_;
};

/// Gives the row's program the trace, and says there what it misses. `real` is the real run, if
/// that was another one.
void take_trace(Tracing tracing, const Watched* real, Evidence& row);

}  // namespace culab
