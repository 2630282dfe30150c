#include "stats/gpu_times.hpp"

#include <map>

#include "stats/estimate.hpp"

namespace culab {
namespace {

Interval interval_over_runs(const std::vector<double>& values) {
  std::vector<Interval> points;
  points.reserve(values.size());
  for (const double value : values) points.push_back({value, value, value});
  return points.size() > 1 ? combine(points) : points[0];
}

}  // namespace

std::optional<GpuTimes> gpu_times_of(const std::vector<const ProgramTrace*>& traces) {
  if (traces.empty()) return std::nullopt;
  std::vector<double> totals;
  std::map<std::string, std::vector<double>> kernels;
  for (const ProgramTrace* trace : traces) {
    if (trace == nullptr || trace->partial || trace->kernels.empty()) return std::nullopt;
    for (const KernelSite& site : trace->kernels) {
      kernels[site.kernel.name].resize(traces.size());
      kernels[site.kernel.name][totals.size()] += site.gpu_seconds;
    }
    totals.push_back(trace->kernel_seconds);
  }
  GpuTimes times{traces.size(), interval_over_runs(totals)};
  for (const auto& [name, seconds] : kernels)
    times.kernels.push_back({name, interval_over_runs(seconds)});
  return times;
}

}  // namespace culab
