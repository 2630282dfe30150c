// For --explain, reads the counters and the hottest lines of the variants' longest kernels.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// For variants that have been timed, whose census says which kernels to read.
std::vector<Evidence> read_counters(Bench& bench);

/// Runs a job of the mode `explain`, and gives the profiles of each variant or why it has none.
std::vector<Evidence> run_for_counters(Bench& bench, const Job& job);

}  // namespace culab
