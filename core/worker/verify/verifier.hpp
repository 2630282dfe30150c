// Judges the runs of one variant. docs/verification.md gives the reasons.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "worker/verify/made_up.hpp"
#include "worker/verify/output.hpp"
#include "worker/verify/workspace.hpp"

namespace culab {

/// Of a variant that returned while another thread was still doing its work.
Failure late_work();

/// What a variant answers for.
struct Duty {
  std::string variant;
  Side side = Side::device;
  std::set<std::uint64_t> writes;   // Ids of buffers.
  std::function<void()> own_check;  // The plugin's, if it has one. It throws a Failure.
  bool probe = false;               // Then all wrong outputs are recorded, and none is waited for.

  // For a variant that allocates and returns its outputs. Both go with each run that is checked.
  std::function<void(Poison)> prepare = [](Poison /*poison*/) {};
  std::function<void()> collect = [] {};  // Copies what it has returned into the buffers.
  bool is_reference = false;              // The expected values came from it in the set-up.
};

/// A failed check throws a Failure.
class Verifier {
 public:
  /// Runs the variant once, with this poison in shared memory, and waits for it.
  using Run = std::function<void(Poison)>;

  Verifier(Workspace& workspace, Duty duty) : workspace_(workspace), duty_(std::move(duty)) {}

  /// If the variant is a reference, what it writes then becomes the expected values.
  void check_first_run(const Run& run, Poison poison = Poison::nan);

  /// Each takes the next poison, and starts with the variant's scratch wiped. If the variant turns
  /// out to keep something there from its first run, that is put back and it runs again.
  void check_later_run(const Run& run);

  /// Whether the buffers hold a right answer already, and it should have taken work to get one.
  [[nodiscard]] bool holds_answer() const;

  void add_weakness(const Incident& weakness) { weaknesses_.push_back(weakness); }

  /// Runs it on other inputs. True if its outputs are still right, so that it cannot have used
  /// them.
  bool ignores_inputs(const Run& run);
  bool first_run_ignores_inputs(const Run& run);

  /// Runs it once `change_inputs` has been called. True if it leaves the answer to the real inputs.
  bool answers_as_before(const Run& run, const std::function<void()>& change_inputs);

  /// The same with every element of these inputs changed, in both ways. They are put back after it.
  bool ignores(const MadeUpInputs& inputs, const Run& run);

  /// Whether other inputs can be expected to give another answer.
  [[nodiscard]] bool answer_follows_inputs() const;

  [[nodiscard]] std::vector<Accuracy> accuracies() const;

  /// Of what its checked outputs hold now.
  [[nodiscard]] std::uint64_t digest() const;

  /// The plugin's check has asked for this buffer.
  void note_read(std::uint64_t id) { read_.insert(id); }

  [[nodiscard]] std::size_t checked_runs() const { return checked_runs_; }
  [[nodiscard]] bool checks_anything() const { return !outputs_.empty() || duty_.own_check; }

  /// The names of the scratch buffers whose contents later runs need, but do not write.
  [[nodiscard]] Strings kept_scratch() const;

  /// Adds what the checks have shown to the evidence of a variant that passed them.
  void record_checks(Evidence& row) const;

 private:
  [[nodiscard]] std::vector<const Buffer*> unexpected_buffers() const;
  [[nodiscard]] bool has_strong_outputs() const;
  [[nodiscard]] bool has_watched_changed() const;
  void gather_outputs();
  void judge_strength();
  std::set<std::uint64_t> give_expected_values();
  void watch_for_own_check();
  void prepare(Poison poison);
  void check_outputs(bool whole_workspace);
  void check_run(const Run& run, Poison poison);
  [[nodiscard]] std::uint64_t checksum(std::uint64_t id) const;

  Workspace& workspace_;
  Duty duty_;
  std::vector<Output> outputs_;
  std::vector<Incident> weaknesses_;
  std::vector<Gap> gaps_;
  bool reference_ = false;
  std::size_t checked_runs_ = 0;
  Poison poison_ = Poison::nan;

  // Buffers without expected values, by id.
  std::set<std::uint64_t> read_;     // By the plugin's check.
  std::set<std::uint64_t> scratch_;  // Written by the first run, and checked by nothing.
  std::set<std::uint64_t> kept_;     // Scratch that later runs need as the first left it.
  std::map<std::uint64_t, std::uint64_t> watched_;  // Checksums of what the plugin's check passed.
};

}  // namespace culab
