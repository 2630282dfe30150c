// Chooses the sanitizer's tools for a plugin's variants.

#include <algorithm>

#include "passes/sanitizer.hpp"
#include "subject/plugin/parts.hpp"

namespace culab {
namespace {

constexpr double least_variant_limit = 30;  // Code runs many times slower under the tool.

std::vector<SanitizerTool> tools_for_variant(const Experiment& experiment, const Evidence& row) {
  const bool ran = find_incident(row, Symptom::cannot_run) == nullptr &&
                   find_incident(row, Symptom::timed_out) == nullptr;
  if (!ran || !on_device(experiment.subject, row.variant)) return {};
  std::vector<SanitizerTool> tools = experiment.sanitize;
  const auto put_first = [&](SanitizerTool tool) {
    if (std::ranges::count(tools, tool) == 0) tools.insert(tools.begin(), tool);
  };
  const bool thorough = experiment.thorough && find_failure(row) == nullptr;
  if (thorough) put_first(SanitizerTool::initcheck);
  if (thorough) put_first(SanitizerTool::racecheck);
  if (thorough || has_memory_fault(row)) put_first(SanitizerTool::memcheck);
  return tools;
}

}  // namespace

std::vector<Evidence> sanitize_variants(Bench& bench) {
  const double limit = std::max(bench.job.limit, least_variant_limit);
  std::vector<Evidence> seen;
  for (const Evidence& row : bench.rows) {
    for (const SanitizerTool tool : tools_for_variant(bench.experiment, row))
      seen.push_back(run_sanitizer(bench, row, {tool, limit, "Raise the timeout."}));
  }
  return seen;
}

}  // namespace culab
