// Tries candidates of a tuned variant on one card.
#pragma once

#include <stdexcept>

#include "execute/executor.hpp"
#include "execute/task.hpp"

namespace culab {

/// The subject's file is gone, so nothing can be said of any candidate.
struct Postponed : std::runtime_error {
  explicit Postponed(Evidence row) : std::runtime_error("postponed"), row(std::move(row)) {}
  Evidence row;
};

class Trials {
 public:
  /// The task has one variant, and the executor is its own.
  Trials(const Task& task, Executor& executor)
      : experiment_(task.step->experiment), job_(task.job), executor_(executor) {}

  /// Calls `use` with each candidate as soon as it can run, while others are still being compiled.
  /// `use` tells whether to go on.
  void for_each_ready(const std::vector<Params>& candidates,
                      const std::function<bool(const Params&)>& use);

  void prepare(const Params& values);

  /// It gets only two timed runs if they take more than `drop_above` seconds, unless that is 0.
  /// Once a candidate needs a process that never traced, all later ones get that and its timer.
  Result run(const Params& values, double drop_above);

  /// Throws Postponed if the row is unfinished.
  [[nodiscard]] Result judged(Evidence row) const;

 private:
  const Experiment& experiment_;
  Job job_;
  Executor& executor_;
  double longest_ = 0;
};

/// What a judged row means for its candidate.
TrialEnd end_of(const Result& result);

}  // namespace culab
