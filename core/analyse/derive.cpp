#include "analyse/derive.hpp"

#include "analyse/tuning.hpp"

namespace culab {
namespace {

void derive_from_trace(Result& result) {
  if (result.status != Status::ok || !result.program || !result.program->trace) return;
  const ProgramTrace& trace = *result.program->trace;
  if (trace.partial) return;
  result.metrics[metric::kernel_time] =
      result.gpu_times ? result.gpu_times->total.estimate : trace.kernel_seconds;
  result.metrics[metric::copy_time] = trace.copy_seconds;
  result.metrics[metric::launches] = static_cast<double>(trace.launches);
}

void derive_from_counters(Result& result) {
  if (result.status != Status::ok || result.profiles.empty()) return;
  for (const BuiltInMetric& metric : built_in_metrics()) {
    if (metric.needs == Needs::counters)
      result.metrics[metric.name] = metric.from_counters(result.profiles[0].counters);
  }
}

void derive_from_sanitizer(const Experiment& experiment, Result& result) {
  double complaints = 0;
  for (const Diagnosis& diagnosis : result.diagnoses) {
    if (std::ranges::count(experiment.sanitize, diagnosis.tool) > 0)
      complaints += static_cast<double>(diagnosis.complaints.size());
  }
  const bool all_ran = !result.diagnoses.empty() && find_sanitizer_gap(result) == nullptr;
  if (complaints > 0 || (all_ran && !experiment.sanitize.empty()))
    result.metrics[metric::sanitizer_findings] = complaints;
}

}  // namespace

void derive_metrics(const Experiment& experiment, const Result* baseline, Result& result) {
  std::erase_if(result.metrics, [](const auto& entry) { return find_built_in(entry.first); });
  if (const auto speedup = speedup_over(baseline, result))
    result.metrics[metric::speedup] = speedup->estimate;
  if (result.seconds) {
    const double seconds = result.metrics[metric::time] = result.seconds->estimate;
    if (result.work.bytes > 0 && seconds > 0)
      result.metrics[metric::bandwidth] = result.work.bytes / seconds;
    if (result.work.flops > 0 && seconds > 0)
      result.metrics[metric::flops] = result.work.flops / seconds;
  }

  if (result.timing && result.timing->call_seconds > 0)
    result.metrics[metric::host_time] = result.timing->call_seconds;
  if (const auto gain = result.tuning ? gain_of(*result.tuning) : std::nullopt)
    result.metrics[metric::gain] = gain->estimate;
  if (!result.checks.empty()) {
    result.metrics[metric::largest_error] =
        std::ranges::max(result.checks, {}, &Check::largest_error).largest_error;
  }
  derive_from_sanitizer(experiment, result);
  derive_from_counters(result);
  derive_from_trace(result);
  if (const auto speedup = kernel_speedup_of(result))
    result.metrics[metric::kernel_speedup] = speedup->estimate;
}

}  // namespace culab
