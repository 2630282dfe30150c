#include "passes/examine.hpp"

#include <algorithm>
#include <utility>

#include "build/quiet.hpp"

namespace culab {
namespace {

Evidence& row_of(std::vector<Evidence>& rows, const std::string& variant) {
  return *std::ranges::find(rows, variant, &Evidence::variant);
}

void run_passes(Bench& bench, const std::vector<Pass>& passes) {
  for (const Pass pass : passes) {
    for (const Evidence& more : pass(bench)) add_evidence(row_of(bench.rows, more.variant), more);
  }
}

}  // namespace

Outcome examine(const Experiment& experiment, Executor& executor, const Job& job,
                const Passes& passes) {
  executor.prepare({job.params}, [](std::size_t /*ready*/) {});
  const auto quiet = keep_quiet();
  if (job.mode == Mode::profile) return run_to_end(executor, job);

  Bench bench{experiment, executor, job};
  for (const std::string& variant : job.variants) bench.rows.push_back({variant});
  run_passes(bench, passes.before_measuring);

  Outcome outcome = measure(executor, job);
  for (Evidence& row : outcome.rows) {
    // Of what could not be run at all, earlier passes can only say that they could not either.
    if (find_failure(row) == nullptr) add_evidence(row, row_of(bench.rows, row.variant));
  }
  bench.rows = std::move(outcome.rows);
  run_passes(bench, passes.after_measuring);
  outcome.rows = std::move(bench.rows);
  return outcome;
}

}  // namespace culab
