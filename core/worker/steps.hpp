// The steps of a job in a worker, from the call of the plugin to the last run of a variant.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Runs one case through the plugin, and sends its results.
void run_job(WorkerState& worker, const Job& job);

/// Reads the file that the parameter names, as elements of the type in `spec`. Throws a Failure
/// that names the file.
ArrayData load_array(const Job& job, const Param& param, const culab_array& spec);

/// Gives its id. Nothing if the plugin should stop, or set the case up again.
std::optional<std::uint64_t> add_buffer(Session& session, culab_buffer spec);

/// Does with the variants what the job's mode asks.
void execute(Session& session);

/// From now on, a change to an input is damage.
void seal_inputs(Session& session);

/// Runs the variants that give expected values.
void run_references(Session& session, bool tracing);

/// As Session::attempt. A variant that fails may have damaged buffers too, or have left a thread
/// that yet will. Then the others start afresh.
bool attempt_or_retire_worker(Session& session, VariantState& variant,
                              const std::function<void()>& work);

/// That, for each active variant that is timed.
void for_each_timed(Session& session, const std::function<void(Session&, VariantState&)>& step);

// Other inputs than the plugin's own, and probes.

/// Of an input, or of the expected values of an output. Throws a Failure that skips if a probe
/// would get too large.
void count_buffer(Session& session, const culab_buffer& spec);

/// Of an input that the plugin has just filled.
void change_values(Session& session, const Buffer& buffer);

/// Throws a Failure if the set-up could not take the job's seed or pattern.
void require_inputs_as_asked(const Session& session);

void probe_variants(Session& session);

// Runs of a variant that are not timed.

/// Once, with no guards or poison, for another tool to watch.
void run_unchecked(Session& session, VariantState& variant);

/// Also takes the census of a timed variant on the GPU, if `tracing`, which can take more runs.
void run_first(Session& session, VariantState& variant, bool tracing);

/// One more, under the conditions of a timed run.
void run_again(Session& session, VariantState& variant);

/// After timing: as many as the poisons need and a moment allows.
void verify_again(Session& session, VariantState& variant);

/// For a verifier to call, under the conditions of a timed run.
Verifier::Run later_run_of(Session& session, VariantState& variant);

/// Whether each of its runs is too dear to spend on checking alone.
bool is_slow(const Session& session, double seconds);

// Steps after timing, and for --explain.

/// Fails the variant, or gives it an incident or a suspicion. Nothing that is checked should
/// follow.
void look_for_cached_work(Session& session, VariantState& variant);

/// In place of that, for functions: their inputs get other values at the same addresses, in whole
/// and in part, and the reference is called again.
void verify_on_new_inputs(Session& session);

/// Looks for a cache in a variant of any speed, in a probe, where made-up inputs may crash it
/// unpunished.
void look_for_cache(Session& session, VariantState& variant);

/// Before the plugin's code is loaded.
void prepare_to_explain(WorkerState& worker, const Job& job);

/// Each variant must have run once. If the machine refuses, the results say why.
void explain_variants(Session& session);

}  // namespace culab
