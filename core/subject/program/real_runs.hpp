// The runs of a program that the user asked for: one for each repeat.
#pragma once

#include "subject/program/figures.hpp"
#include "subject/program/tracer.hpp"

namespace culab {

/// All that a run printed, up to a limit.
struct WholeOutput {
  std::string out, err;
};

class RealRuns {
 public:
  RealRuns(const ProgramTask& task, const os::Command& command, StandardInput& input)
      : task_(task), command_(command), input_(input) {}

  /// They stop at the first that fails or is interrupted. The first may be traced, at a cost of at
  /// most so many seconds. With `layer`, the earlier versions of the files that it changes go
  /// there. Throws Interrupted only if none had started.
  void run(int count, std::optional<double> tracing_cost = {}, const os::Path& layer = {});

  [[nodiscard]] bool any() const { return !runs_.empty(); }

  /// It stands for them all.
  [[nodiscard]] const Watched& last() const { return runs_.back().watched; }

  /// Gives the result their ending, output, time and figures. It should have its trace by now.
  void describe(Result& result) const;

  std::optional<Tracing> tracing;
  WholeOutput output;

 private:
  struct One {
    Watched watched;
    Figures figures;
    SourceLine stopped_at;
    bool traced = false, wanted_input = false, output_was_cut = false;
  };

  One run_once(std::optional<double> tracing_cost, const os::Path& layer);
  void describe_ending(Result& result) const;
  void describe_time(Result& result) const;
  void describe_figures(Result& result) const;

  const ProgramTask& task_;
  const os::Command& command_;
  StandardInput& input_;
  std::vector<One> runs_;
  int wanted_ = 0;
};

}  // namespace culab
