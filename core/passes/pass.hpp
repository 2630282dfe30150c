// A pass runs variants again, in some other way than they are measured, and returns what it saw. It
// never says what that means: its rule in judge/ does.
//
//   std::vector<Evidence> run_backwards(Bench& bench) {
//     std::vector<Evidence> seen;
//     for (const Evidence& row : bench.rows) {
//       const Attempt attempt = bench.run(bench.job_for(row, Mode::verify, "backwards"));
//       ...
//     }
//     return seen;
//   }
#pragma once

#include <algorithm>

#include "execute/executor.hpp"

namespace culab {

/// Some variants of one case, with the means to run them.
struct Bench {
  const Experiment& experiment;
  Executor& executor;
  Job job;                        // The one that measures them.
  std::vector<Evidence> rows;     // What is known of each so far.
  std::optional<Attempt> traced;  // What a job that traced them gave, once a pass has run one.
  double spent = 0;               // Seconds, on the jobs of passes.

  /// Of the jobs of passes that ran to their end, by title.
  std::map<std::string, std::vector<std::shared_ptr<const Outputs>>> outputs;

  [[nodiscard]] Job job_for(const Evidence& row, Mode mode, std::string title) const {
    Job one = job_for_one(job, row.variant, mode);
    one.title = std::move(title);
    return one;
  }

  Evidence& row_of(const std::string& variant) {
    return *std::ranges::find(rows, variant, &Evidence::variant);
  }

  Attempt run(const Job& of_pass) {
    Attempt attempt = run_once(executor, of_pass);
    spent += attempt.cost;
    if (attempt.outputs) outputs[of_pass.title].push_back(attempt.outputs);
    return attempt;
  }
};

/// All that a pass has to say of a row that it could not check.
inline Evidence only_gap(const Evidence& row, Gap gap) {
  return {.variant = row.variant, .not_checked = {std::move(gap)}};
}

/// Returns new evidence about any of the bench's rows, with a gap for whatever it could not check.
using Pass = std::function<std::vector<Evidence>(Bench& bench)>;

/// Those of one kind of subject, in order.
struct Passes {
  std::vector<Pass> before_measuring, after_measuring;
};

}  // namespace culab
