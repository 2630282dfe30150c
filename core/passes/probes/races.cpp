// Runs the detector of races in global memory on a small case. The variants share one run, and are
// taken apart only if several launch a kernel that has a race.

#include "passes/races.hpp"

#include "passes/probes/hunt.hpp"

namespace culab {
namespace {

/// As a probe, since a write of what memory holds already is no race, and a probe poisons outputs.
Raced watch_variants(Hunt& hunt, const ProbePoint& point, const Strings& variants) {
  constexpr std::size_t first_launches = 64;  // Variants may share a kernel.
  Job job = hunt.prober.job_at(point, variants, Mode::probe);
  job.limit = hunt.limit_under_tool();
  hunt.bench.executor.start_afresh();
  Raced raced = watch_for_races(hunt.bench, job, {}, first_launches);
  hunt.bench.executor.start_afresh();
  return raced;
}

std::vector<Hazard> hazards_of(const Evidence& row, std::vector<Hazard> hazards) {
  std::erase_if(hazards, [&](const Hazard& hazard) {
    return !may_launch(row, [&](const Kernel& kernel) { return kernel.name == hazard.kernel; });
  });
  return hazards;
}

}  // namespace

Strings probe_for_races(Hunt& hunt, const ProbePoint& point, const Strings& variants) {
  if (variants.empty()) return {};
  const Raced raced = watch_variants(hunt, point, variants);
  const auto suspects = std::ranges::count_if(variants, [&](const std::string& variant) {
    return !hazards_of(hunt.bench.row_of(variant), raced.hazards).empty();
  });
  for (const std::string& variant : variants) {
    const Evidence& row = hunt.bench.row_of(variant);
    Evidence& seen = hunt.seen[variant];
    seen.hazards = hazards_of(row, raced.hazards);
    if (!seen.hazards.empty() && suspects > 1)
      seen.hazards = hazards_of(row, watch_variants(hunt, point, {variant}).hazards);
    seen.probing->watched_for_races = !raced.gap && seen.hazards.empty();
    if (!raced.gap) continue;
    seen.not_checked.push_back(*raced.gap);
    seen.not_checked.back().optional = true;
  }
  Strings hand_over;
  for (const std::string& symbol : raced.fenced)
    hand_over.push_back(short_kernel_name(symbol.c_str()));
  return hand_over;
}

}  // namespace culab
