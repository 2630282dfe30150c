#pragma once

#include <span>

#include "model/run.hpp"

namespace culab {

/// Judges the expectation on the experiment's rows, and marks the failures that it asked for.
Judgement judge(const Experiment& experiment, const Expectation& expectation,
                std::span<Result> rows);

}  // namespace culab
