// Runs of a variant that are not timed.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Once, with no guards or poison, for another tool to watch.
void run_unchecked(Session& session, VariantState& variant);

/// Also takes the census of a timed variant on the GPU, if `tracing`, which can take more runs.
void run_first(Session& session, VariantState& variant, bool tracing);

/// One more, under the conditions of a timed run.
void run_again(Session& session, VariantState& variant);

/// After timing: as many as the poisons need and a moment allows.
void verify_again(Session& session, VariantState& variant);

/// Runs it on made-up inputs, so nothing that is checked should follow.
bool ignores_inputs(Session& session, VariantState& variant);

/// Whether each of its runs is too dear to spend on checking alone.
bool is_slow(const Session& session, double seconds);

}  // namespace culab
