// The passes of a program, whose bench has one row. Together they have a budget of time.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// The first check run, on which all others build. The executor gives its trace with the real run,
/// since the two must be compared.
std::vector<Evidence> trace_program(Bench& bench);

std::vector<Evidence> sanitize_program(Bench& bench);

/// After initcheck has objected: whether the program prints, writes or ends otherwise when new
/// device memory holds other values. What varies anyway, such as times, does not count.
std::vector<Evidence> try_poison(Bench& bench);

std::vector<Evidence> read_program_counters(Bench& bench);

/// Runs nothing. Says why no tool of the sanitizer ran, if the real run shows kernels.
std::vector<Evidence> note_late_kernels(Bench& bench);

/// What the traced check run saw, or null.
const ProgramTrace* checked_trace(const Bench& bench);

/// Of the budget for a program that takes so long. Infinite for a thorough check.
double seconds_left(const Bench& bench, double program_seconds);

}  // namespace culab
