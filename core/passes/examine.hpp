// Gathers all the evidence about some variants of one case.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// Measures them, with the passes before and after that. A job for a profiler gets no pass.
Outcome examine(const Experiment& experiment, Executor& executor, const Job& job,
                const Passes& passes);

/// A variant is not repeated once it has failed. Otherwise its time and metrics are those of all
/// its processes together.
Outcome measure(Executor& executor, Job job);

}  // namespace culab
