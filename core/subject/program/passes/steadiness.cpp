#include "passes/races.hpp"
#include "subject/program/outputs/comparer.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/reruns.hpp"

namespace culab {
namespace {

/// Of the runs so far that changed nothing on purpose, whether those that are comparable differ.
bool has_disagreement(const Bench& bench, bool reads_clocks) {
  Strings titles{races_check, plain_rerun.title, audit_title, shared_poison_title};
  if (!reads_clocks) titles = concat(titles, {"trace", "memcheck", "initcheck", "racecheck"});
  const Outputs* first = nullptr;
  std::size_t runs = 0;
  for (const auto& [title, all] : bench.outputs) {
    if (!has(titles, title)) continue;
    for (const auto& outputs : all) {
      if (runs++ == 0) first = outputs.get();
      if (OutputComparer(*first).find_difference(*outputs)) return true;
    }
  }
  return runs < 2;
}

}  // namespace

std::vector<Evidence> compare_runs(Bench& bench) {
  const ProgramTrace* trace = trace_to_build_on(bench);
  if (trace == nullptr || trace->habits.kernels.empty()) return {};
  const Evidence& row = bench.rows[0];
  const bool has_race = std::ranges::any_of(row.hazards, is_race);
  if (!has_race && (!row.hazards.empty() || has_sanitizer_fault(row))) return {};
  if (!has_race && !has_disagreement(bench, trace->habits.reads_clocks)) return {};
  try {
    const OutputComparer comparer(outputs_of(bench, plain_rerun, 0, has_race));
    std::optional<std::string> difference;
    // The detector changes the order of the threads more than chance does.
    if (has_race && !bench.outputs[races_check].empty())
      difference = comparer.find_difference(*bench.outputs[races_check][0]);
    const bool is_suspicious = has_race || has_disagreement(bench, trace->habits.reads_clocks);
    if (!difference && is_suspicious)
      difference = comparer.find_difference(outputs_of(bench, plain_rerun, 1, has_race));
    if (!difference) return {};
    return {{row.variant, {{Symptom::output_varies, *difference}}}};
  } catch (const NotCompared& why) {
    return {
        only_gap(row, {"steadiness", "Whether its runs agree with each other", why.what(), true})};
  }
}

}  // namespace culab
