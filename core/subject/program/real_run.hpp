// A run of a program that the user asked for.
#pragma once

#include "subject/program/figures.hpp"
#include "subject/program/tracer.hpp"

namespace culab {

struct RealRun {
  Watched watched;
  double limit = 0;
  Figures figures;
  SourceLine stopped_at;
  bool wanted_input = false;
  std::optional<Tracing> tracing;
  Strings output_files;     // In the run's folder.
  std::string output_lost;  // Why they do not hold all that it printed, if so.
};

/// It may be traced, at a cost of at most so many seconds. With `layer`, the earlier versions of
/// the files that it changes go there. Throws Interrupted only if it had not started.
RealRun run_for_real(const ProgramTask& task, const os::Command& command, StandardInput& input,
                     double limit, std::optional<double> tracing_cost, const os::Path& layer = {});

/// Gives the row the run's ending and output.
void describe_ending(const ProgramTask& task, const RealRun& run, Evidence& row);

/// Gives it the time and the figures of a run that ended well. It should have its trace by now.
void describe_time(const ProgramTask& task, const RealRun& run, Evidence& row);

}  // namespace culab
