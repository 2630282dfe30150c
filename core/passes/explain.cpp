#include "passes/explain.hpp"

#include <algorithm>

#include "execute/attempt.hpp"
#include "passes/source.hpp"

namespace culab {
namespace {

constexpr double least_explain_limit = 30, longest_run = 1;

/// Empty if they can be read.
std::string why_not(const Timing& timing, double seconds) {
  if (!timing.census)
    return timing.fallback.empty() ? "CUPTI gave no kernel records" : timing.fallback;
  if (timing.census->graph) return "its kernels are in a graph";
  return seconds > longest_run ? "they take eight runs, and one takes over a second" : "";
}

}  // namespace

void explain_results(const Step& step, Job job, const Strings& environment,
                     std::vector<Result>& results) {
  job.mode = Mode::explain;
  job.variants.clear();
  for (Result& result : results) {
    if (!result.timing || !result.seconds || !on_device(step.plugin.info, result.variant)) continue;
    result.unexplained = why_not(*result.timing, result.seconds->estimate);
    if (!result.unexplained.empty() || result.timing->census->kernels.empty()) continue;
    job.variants.push_back(result.variant);
    job.census[result.variant] = *result.timing->census;
  }
  if (job.variants.empty()) return;

  WorkerProcess worker({"serve", step.plugin.path}, {.environment = environment});
  const Attempt attempt =
      attempt_job(worker, job, std::max(step.experiment.timeout, least_explain_limit), {});
  for (Result& result : results) {
    if (!has(job.variants, result.variant)) continue;
    const auto read = std::ranges::find(attempt.results, result.variant, &Result::variant);
    if (read == attempt.results.end() || read->status != Status::ok) {
      result.unexplained = read == attempt.results.end()
                               ? "another variant failed while they were read"
                               : "it failed while they were read. " + read->message;
      continue;
    }
    result.profiles = read->profiles;
    result.unexplained = read->unexplained;
    finish_profiles(result.profiles);
  }
}

}  // namespace culab
