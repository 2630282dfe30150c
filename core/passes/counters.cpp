// For --explain, reads the counters and the hottest lines of the variants' longest kernels.

#include <algorithm>

#include "passes/passes.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr double least_explain_limit = 30, longest_run = 1;

/// Empty if they can be read.
std::string why_unreadable(const Evidence& row) {
  const auto& census = row.timing->census;
  if (!census) return "CUPTI gave no kernel records.";
  if (census->graph) return "its kernels are in a graph.";
  return row.seconds->estimate > longest_run
             ? "the counters take eight runs, and one run takes over a second."
             : "";
}

}  // namespace

std::vector<Evidence> run_for_counters(Bench& bench, const Job& job) {
  const Attempt attempt = bench.run(job);
  std::vector<Evidence> seen;
  for (const std::string& variant : job.variants) {
    Evidence& more = seen.emplace_back(Evidence{variant});
    const auto read = std::ranges::find(attempt.rows, variant, &Evidence::variant);
    if (!attempt.refusal.empty()) {
      more.not_checked = {counters_gap(attempt.refusal)};
    } else if (read == attempt.rows.end()) {
      more.not_checked = {counters_gap("another variant failed while the counters were read.")};
    } else if (const Incident* failure = find_failure(*read)) {
      more.not_checked = {counters_gap("it failed while the counters were read. " + failure->text)};
    } else {
      more.not_checked = read->not_checked;
      more.profiles = read->profiles;
      finish_profiles(more.profiles, attempt.folder);
    }
  }
  return seen;
}

std::vector<Evidence> read_counters(Bench& bench) {
  if (!bench.experiment.explain) return {};
  Job job = bench.job;
  job.mode = Mode::explain;
  job.title = "counters";
  job.limit = std::max(job.limit, least_explain_limit);
  job.variants.clear();
  std::vector<Evidence> seen;
  for (const Evidence& row : bench.rows) {
    if (!row.seconds || !on_device(bench.experiment.subject, row.variant)) continue;
    if (const std::string why = why_unreadable(row); !why.empty()) {
      seen.push_back(only_gap(row, counters_gap(why)));
    } else if (!row.timing->census->kernels.empty()) {
      job.variants.push_back(row.variant);
      job.census[row.variant] = *row.timing->census;
    }
  }
  if (!job.variants.empty())
    std::ranges::move(run_for_counters(bench, job), std::back_inserter(seen));
  return seen;
}

}  // namespace culab
