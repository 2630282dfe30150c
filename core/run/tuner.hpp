// Tunes one case: a search, a race of its best, and a winner that passes every check.
#pragma once

#include "run/trials.hpp"
#include "store/journal.hpp"

namespace culab {

/// Call `search`, `race` and `confirm_winner` in that order. Each may throw Interrupted or
/// Postponed.
class Tuner {
 public:
  using Show = std::function<void(const std::string&)>;

  /// It takes up the trials that the journal has of the case.
  Tuner(const Task& task, Trials trials, Journal& journal, Show show);

  void search();

  /// Gives what the leader asks of the GPU, if that is known.
  Boxed<Census> race();

  /// The variant's row: that of the first finalist that passes `measure`, or a failure.
  Evidence confirm_winner(const std::function<Evidence(const Params& values)>& measure);

  /// A row without a time that stands in until the run is resumed. Nothing before the first trial.
  [[nodiscard]] std::optional<Evidence> best_so_far() const;

 private:
  struct Entrant;

  void record_untuned(const Entrant& own, const Entrant& leader);
  void try_candidate(const Params& values);
  void show_progress(std::size_t planned, std::size_t earlier) const;
  void disqualify(const Params& values, const Result& result);
  [[nodiscard]] double elapsed() const;
  [[nodiscard]] std::vector<Params> choose_finalists() const;
  [[nodiscard]] Evidence without_winner() const;

  const Task& task_;
  Tune tune_;
  Trials trials_;
  Journal& journal_;
  Show show_;
  Params own_values_;  // The case's, of the parameters that are tuned.
  Tuning tuning_;
  std::string emptiness_;  // Why there was nothing to try, if so.
  double best_ = 0;
  double started_, seconds_before_ = 0;
};

}  // namespace culab
