// Tries candidates of a tuned variant on one card.
#pragma once

#include <stdexcept>

#include "build/kernel_builder.hpp"
#include "execute/supervisor.hpp"
#include "execute/task.hpp"

namespace culab {

/// The plugin's library is gone, so nothing can be said of any candidate.
struct Postponed : std::runtime_error {
  explicit Postponed(Result result)
      : std::runtime_error(result.message), result(std::move(result)) {}
  Result result;
};

class Trials {
 public:
  Trials(const Task& task, const std::string& variant, Supervisor& supervisor,
         KernelBuilder& builder, int architecture);

  /// Tells whether to go on.
  using Use = std::function<bool(const Params& values, const BuiltKernels& kernels)>;

  /// Calls `use` with each candidate as soon as it is compiled, while others still are.
  void for_each_built(const std::vector<Params>& candidates, const Use& use);

  BuiltKernels build(const Params& values);

  /// It gets only two timed runs if they take more than `drop_above` seconds, unless that is 0.
  /// Once a candidate needs a worker that never traced, all later ones get that and its timer.
  Result run(const Params& values, const BuiltKernels& kernels, double drop_above);

 private:
  Step step_;  // With the time limit of a trial.
  double timeout_;
  double longest_ = 0;
  Job job_;
  Supervisor& supervisor_;
  KernelBuilder& builder_;
  int architecture_;
};

/// What a result means for its candidate.
TrialEnd end_of(const Result& result);

}  // namespace culab
