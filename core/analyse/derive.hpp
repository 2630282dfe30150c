// culab's own metrics, which follow from what was measured.
#pragma once

#include "model/run.hpp"

namespace culab {

/// Replaces those that the row had. `baseline` is null if that has no time in the row's case.
void derive_metrics(const Experiment& experiment, const Result* baseline, Result& result);

}  // namespace culab
