// The passes of a program, whose bench has one row. Together they have a budget of time.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// For Python with kernels of its own. Imports and compiling take so long that the budget may hold
/// only one run that gets to them. That is then memcheck's, and the real run is traced.
std::vector<Evidence> check_accesses_first(Bench& bench);

/// The check run on which all others build. The executor gives its trace with the real run,
/// since the two must be compared.
std::vector<Evidence> trace_program(Bench& bench);

/// These two run the sanitizer: first memcheck, and later the other tools.
std::vector<Evidence> check_accesses(Bench& bench);
std::vector<Evidence> sanitize_further(Bench& bench);

/// Looks for missing waits, and for freed memory in arguments.
std::vector<Evidence> try_schedules(Bench& bench);

std::vector<Evidence> find_program_races(Bench& bench);

/// After initcheck has objected: whether the output changes when new device memory holds other
/// values.
std::vector<Evidence> try_poison(Bench& bench);
std::vector<Evidence> try_poison_in_shared_memory(Bench& bench);

/// Whether runs that should agree do. It makes more only if those so far give a reason.
std::vector<Evidence> compare_runs(Bench& bench);

/// For a program that has a reference, or is tuned. The budget does not bind it.
std::vector<Evidence> judge_against_reference(Bench& bench);

/// For any other: whether its output differs from the baseline's, and with repeats, its kernels'
/// times.
std::vector<Evidence> compare_with_baseline(Bench& bench);

/// Runs nothing. Keeps digests of what a run with frozen clocks left, for `culab compare`.
std::vector<Evidence> note_outputs(Bench& bench, const std::optional<Strings>& chosen);

std::vector<Evidence> read_program_counters(Bench& bench);

/// Runs nothing. Says why no tool of the sanitizer ran, if the real run shows kernels.
std::vector<Evidence> note_late_kernels(Bench& bench);

/// What the traced check run saw, or null.
const ProgramTrace* checked_trace(const Bench& bench);

/// The same, unless the run is quick, or a fault or a hang has been seen whose echoes would only
/// mislead.
const ProgramTrace* trace_to_build_on(const Bench& bench);

/// Whether the level lifts the limit of the traced run.
bool is_asked_for_more(const Experiment& experiment);

/// Of the budget. Infinite for a thorough check.
double seconds_left(const Bench& bench);

/// The same once a fault has been seen, which is worth the budget of a long program.
double seconds_left_to_confirm(const Bench& bench);

}  // namespace culab
