#include "passes/examine.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "base/signals.hpp"
#include "build/quiet.hpp"

namespace culab {
namespace {

void run_passes(Bench& bench, const std::vector<Pass>& passes) {
  for (const Pass& pass : passes) {
    for (const Evidence& more : pass(bench)) add_evidence(bench.row_of(more.variant), more);
  }
}

/// One of these may have needed the real run of a program. Its row must then be stored whatever
/// happens, or resuming would run the program again. If nothing has run, measuring fails alike.
void run_early_passes(Bench& bench, const std::vector<Pass>& passes) {
  std::string why;
  try {
    return run_passes(bench, passes);
  } catch (const std::system_error& error) {
    why = fmt::format("a check run could not be made: {}.", error.what());
  } catch (const os::Interrupted&) {
    why = "culab was interrupted.";
  }
  for (Evidence& row : bench.rows)
    row.not_checked.push_back({sanitizer_check, "What the remaining check runs find", why});
}

}  // namespace

Outcome examine(const Experiment& experiment, Executor& executor, const Job& job,
                const Passes& passes) {
  executor.prepare({job.params}, [](std::size_t /*ready*/) {});
  const auto quiet = keep_quiet();
  if (job.mode == Mode::profile) return run_to_end(executor, job);

  Bench bench{experiment, executor, job};
  for (const std::string& variant : job.variants) bench.rows.push_back({variant});
  run_early_passes(bench, passes.before_measuring);

  Outcome outcome = measure(executor, job);
  for (Evidence& row : outcome.rows) {
    // Of what could not be run at all, earlier passes can only say that they could not either.
    if (find_failure(row) == nullptr) add_evidence(row, bench.row_of(row.variant));
  }
  bench.rows = std::move(outcome.rows);
  run_passes(bench, passes.after_measuring);
  outcome.rows = std::move(bench.rows);
  return outcome;
}

}  // namespace culab
