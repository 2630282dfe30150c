// The steps of a job in a worker, from the call of the plugin to the last run of a variant.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Runs one case through the plugin, and sends its results.
void run_job(WorkerState& worker, const Job& job);

/// Reads the file that the parameter names, as elements of the type in `spec`. Throws a Failure
/// that names the file.
ArrayData load_array(const Job& job, const Param& param, const culab_array& spec);

/// Does with the variants what the job's mode asks.
void execute(Session& session);

// Runs of a variant that are not timed.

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

// Steps after timing, and for --explain.

/// Fails the variant, or gives it an incident or a suspicion. Nothing that is checked should
/// follow.
void look_for_cached_work(Session& session, VariantState& variant);

/// Before the plugin's code is loaded.
void prepare_to_explain();

/// Each variant must have run once. If the machine refuses, the results say why.
void explain_variants(Session& session);

}  // namespace culab
