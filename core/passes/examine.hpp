// Gathers all the evidence about some variants of one case.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// Measures them, with the passes before and after that. A job for a profiler gets no pass.
Outcome examine(const Experiment& experiment, Executor& executor, const Job& job,
                const Passes& passes);

}  // namespace culab
