// The passes that do not depend on the kind of subject. Each has a file of its own.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// For variants that have been timed, whose census says which kernels to read.
std::vector<Evidence> read_counters(Bench& bench);

/// Runs a job of the mode `explain`, and gives the profiles of each variant or why it has none.
std::vector<Evidence> run_for_counters(Bench& bench, Job job);

/// A variant whose later runs ignore the inputs may just work on a copy that the set-up made. So a
/// fresh process makes its first run on made-up inputs, and the suspicion stands if that reads
/// them.
std::vector<Evidence> confirm_suspicions(Bench& bench);

/// For a thorough check only.
std::vector<Evidence> verify_alone(Bench& bench);

}  // namespace culab
