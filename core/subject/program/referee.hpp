// Judges a program against another one. Both run as check runs, in turn and with frozen clocks, so
// each starts from the same files and is judged on those that it writes itself.
#pragma once

#include "subject/program/check_runs.hpp"

namespace culab {

constexpr const char* reference_check = "reference";  // In a gap.

class Referee {
 public:
  explicit Referee(const ProgramTask& task) : task_(task) {}

  /// Against the reference or, without one, the baseline. It also times the kernels, if there is a
  /// reference or the job has repeats. The job's limit is for each run.
  Evidence judge(const Job& job);

  /// The row of a candidate of a search, whose time is that of its kernels.
  Evidence try_candidate(const Job& job);

 private:
  struct Sample {
    CheckRun run;
    Outputs outputs;  // Those that count.
    std::optional<ProgramTrace> trace;
  };

  [[nodiscard]] ProgramTask task_of_reference() const;
  [[nodiscard]] Sample run(const ProgramTask& task, double limit, bool spoil_results = false) const;
  void sample_reference(double limit);
  [[nodiscard]] Match match_with_reference(const Sample& own) const;
  std::string why_outputs_prove_nothing(const Sample& own, const Match& match, double limit);
  void compare(const Sample& own, double limit, Evidence& row);
  Evidence judge_or_throw(const Job& job);

  const ProgramTask& task_;
  std::vector<Sample> of_reference_;
  std::optional<bool> shows_results_;  // Whether the reference's output depends on the GPU's work.
};

}  // namespace culab
