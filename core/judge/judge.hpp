// Turns evidence into verdicts. No other code sets a status or a finding, and this needs no GPU.
// Judging again changes nothing, and a row that was judged by another release keeps its verdict.
#pragma once

#include "model/run.hpp"

namespace culab {

/// All that can be said of a row by itself: its status, and its faults. If it fails, it loses its
/// time.
void judge_row(const Experiment& experiment, Result& row);

/// Puts the rows in order and judges each. Then it derives their metrics and limits, doubts their
/// times, and checks the expectations.
void judge(Run& run);

}  // namespace culab
