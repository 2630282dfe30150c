// An executor that runs nothing. A test says what each variant does, and reads back what was asked.
#pragma once

#include "execute/executor.hpp"

namespace culab::test {

class ScriptedExecutor : public Executor {
 public:
  /// What one variant does with a job. It adds to the attempt, whose `lost` ends the process.
  using Act = std::function<void(const Job&, const std::string& variant, Attempt&)>;

  explicit ScriptedExecutor(Act act) : act_(std::move(act)) {}

  Attempt attempt(const Job& job) override {
    if (needs_own_process(job.mode)) start_afresh();
    Attempt attempt;
    attempt.reused_process = !ran_in_process.empty();
    log.push_back(std::string(name_of(job.mode)) + " " + join(job.variants, " ") +
                  (attempt.reused_process ? ", reused" : ""));
    for (const std::string& variant : job.variants) {
      attempt.started.insert(attempt.running = variant);
      act_(job, variant, attempt);
      ran_in_process.push_back(variant);
      if (attempt.lost) break;
    }
    if (attempt.lost || needs_own_process(job.mode)) start_afresh();
    return attempt;
  }

  void start_afresh() override { ran_in_process.clear(); }

  Strings log;             // "measure a b, reused" for each attempt.
  Strings ran_in_process;  // The variants that the present process has run.

 private:
  Act act_;
};

/// The row of a variant that was right, and took so long.
inline Evidence timed_row(const std::string& variant, double seconds = 1e-3) {
  return {.variant = variant,
          .output_checked = true,
          .seconds = Interval{seconds, seconds, seconds},
          .timing = Timing{.timer = Timer::events, .samples = 10, .converged = true}};
}

}  // namespace culab::test
