// One case in a worker: what the plugin has set up, and how each variant is faring.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "data/array_file.hpp"
#include "worker/state.hpp"
#include "worker/timing/settings.hpp"
#include "worker/verify/verifier.hpp"

namespace culab {

/// A variant in this case. It is dropped once it has failed or been left to another worker.
struct VariantState {
  Evidence evidence;
  Side side = Side::device;
  bool helper = false;  // It is here only to give expected values, and gets no result.
  culab_body body{};    // Valid during `execute`.
  std::optional<Verifier> verifier;
  Boxed<Census> census;
  Conditions conditions;  // Of its timed runs, on the device.
  double first_run_seconds = 0;
  std::uint64_t digest = 0;  // As in Glimpse.
  bool every_sample_checked = false;
  std::size_t reported_bytes = 0;
  bool dropped = false;

  [[nodiscard]] const std::string& name() const { return evidence.variant; }
};

/// What more there is to a plugin whose variants are functions that return their outputs, and whose
/// reference can be called again. Each reports a failure to the session.
struct Functions {
  std::string reference;                                     // The variant that it is.
  std::function<void(const VariantState&, Poison)> prepare;  // These two are a Duty's.
  std::function<void(const VariantState&)> collect;
  std::function<void(std::int64_t seed)> draw_inputs;  // But for the weights.
  std::function<void()> compute_expected;
};

class Session {
 public:
  Session(WorkerState& worker, const Job& job);

  /// Sends the results of the variants that are still active, and ends the job.
  void finish();

  /// Ends this trial and waits for the next job. If that is a trial which this set-up can serve, it
  /// becomes `job`, and the answer is true. Otherwise the session has nothing more to say.
  bool move_to_next_trial();

  /// The plugin has asked for this parameter's value.
  void note_read(const std::string& param);

  /// The variants that are still active.
  std::vector<VariantState*> active_variants();
  /// Those that a report from the plugin is about: the one under way or, if none is, all active
  /// ones.
  std::vector<VariantState*> concerned_variants();
  bool runs_on(Side side);

  /// Whether its output is what some buffer is expected to hold.
  [[nodiscard]] bool is_reference(const VariantState& variant) const;

  /// Makes sure that a reference can run. An empty name asks only for the GPU. If the set-up so far
  /// has left out what it needs, `must_set_up_again` is set.
  void add_helper(const std::string& name);

  /// Forgets what the set-up has done.
  void begin_again();

  /// Runs `work` for one variant. If it or the plugin fails, the variant is dropped and gets its
  /// result. Tells whether it is still active.
  bool attempt(VariantState& variant, const std::function<void()>& work);

  /// Calls the plugin's code, and throws what it reported.
  void run_body(const VariantState& variant, cudaStream_t stream);
  void run_check(const VariantState& variant);
  void throw_reported();

  /// Fails the variant under way or, if none is, the case.
  void fail(const Failure& failure);

  /// Fails a variant for what is no fault of its own.
  void fail_blamelessly(VariantState& variant, const std::string& reason);

  /// Runs `work`, which only one side needs. If it fails, the variants of that side are dropped.
  void for_side(Side side, const std::function<void()>& work);

  /// Leaves the variant to a worker that never traced.
  void defer(VariantState& variant);

  /// Ends the job without more results, so that the runner tries each variant alone.
  void leave_unblamed(const Failure& damage);

  /// Counts host memory that will be touched, and throws a Failure that skips if there is too
  /// little.
  void reserve_host_memory(std::size_t bytes);

  WorkerState& worker;
  Job job;
  Workspace workspace;
  std::optional<Functions> functions;
  Glimpse glimpse;   // Of a probe.
  ArrayData loaded;  // The last file that the plugin asked for.
  VariantState* current = nullptr;
  bool later_run = false;  // What the plugin reports and prints now only repeats the first run.
  bool executed = false;
  bool must_set_up_again = false;

 private:
  VariantState& add(const std::string& name, Side side);
  void add_variants();
  void send(const VariantState& variant) const;
  void send_failure(VariantState& variant, const Incident& incident) const;
  void send_results();
  [[nodiscard]] bool can_serve(const Job& next) const;
  void fail_variant(VariantState& variant, const Failure& failure);

  std::deque<VariantState> all_;
  std::optional<GpuSettings> settings_;
  std::optional<Failure> reported_;
  Message::End end_;
  bool ended_ = false;
  std::size_t earlier_trials_ = 0;
  std::set<std::string> read_in_set_up_, read_in_later_runs_;  // Parameters.
  bool may_lack_memory_ = false;
  double reserved_ = 0;
  std::optional<double> available_;
};

}  // namespace culab
