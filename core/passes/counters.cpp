// For --explain, reads the counters and the hottest lines of the variants' longest kernels.

#include <algorithm>

#include "build/toolkit.hpp"
#include "passes/passes.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr double least_explain_limit = 30, long_run = 1;
constexpr double slowdown_of_replay = 60;  // Most of it is for the run of patched code.

/// Empty if nothing is missing.
std::string why_no_lines(const std::vector<Profile>& profiles, const Job& job) {
  constexpr double sure_to_be_sampled = 20e-6;
  for (const Profile& profile : profiles) {
    if (job.nvdisasm.empty())
      return "nvdisasm was not found. Install it from the CUDA Toolkit, or run pip install "
             "nvidia-cuda-nvdisasm.";
    if (profile.stall.empty() && profile.counters.seconds >= sure_to_be_sampled)
      return "CUPTI's PC sampling gave no samples, as happens while another process uses the GPU.";
  }
  return "";
}

}  // namespace

std::vector<Evidence> run_for_counters(Bench& bench, Job job) {
  job.explained = bench.experiment.explained;
  job.nvdisasm = find_cuda_tool("nvdisasm").value_or("");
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
      if (const std::string why = why_no_lines(more.profiles, job); !why.empty())
        more.not_checked.push_back({"counters", "The lines and instructions of its kernels", why});
    }
  }
  return seen;
}

std::vector<Evidence> read_counters(Bench& bench) {
  if (!bench.experiment.explain) return {};
  Job usual = bench.job;
  usual.mode = Mode::explain;
  usual.title = "reading hardware counters";
  usual.limit = std::max(usual.limit, least_explain_limit);
  usual.variants.clear();
  Job slow = usual;
  slow.long_runs = true;
  std::vector<Evidence> seen;
  for (const Evidence& row : bench.rows) {
    if (!row.seconds || !on_device(bench.experiment.subject, row.variant)) continue;
    const auto& census = row.timing->census;
    if (!census) seen.push_back(only_gap(row, counters_gap("CUPTI gave no kernel records.")));
    if (!census || census->kernels.empty()) continue;
    Job& job = row.seconds->estimate > long_run ? slow : usual;
    job.variants.push_back(row.variant);
    job.census[row.variant] = *census;
    job.limit = std::max(job.limit, slowdown_of_replay * row.seconds->estimate);
  }
  for (const Job& job : {usual, slow}) {
    if (!job.variants.empty())
      std::ranges::move(run_for_counters(bench, job), std::back_inserter(seen));
  }
  return seen;
}

}  // namespace culab
