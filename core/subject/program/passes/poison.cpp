// Runs a program with NaN in memory that it has not written yet.

#include <fmt/format.h>

#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/reruns.hpp"
#include "trace/ring.hpp"

namespace culab {
namespace {

/// In every kernel, if the symbol is empty. Runs are remembered by their titles, so these must
/// differ even for overloads.
Rerun with_shared_poison(const std::string& symbol) {
  return {shared_poison_title + (symbol.empty() ? "" : " in " + symbol),
          {fmt::format("{}={}", poison_shared_variable, symbol)}};
}

/// Nothing if no kernel changes the output alone.
const OwnKernel* find_reader(Bench& bench, const std::vector<OwnKernel>& kernels) {
  for (const OwnKernel& kernel : kernels) {
    if (kernels.size() == 1 ||
        try_change(bench, plain_rerun, with_shared_poison(kernel.symbol), true))
      return &kernel;
  }
  return nullptr;
}

}  // namespace

std::vector<Evidence> try_poison(Bench& bench) {
  const Evidence& row = bench.rows[0];
  const auto objects = [](const Diagnosis& diagnosis) {
    return diagnosis.tool == SanitizerTool::initcheck && !diagnosis.complaints.empty();
  };
  if (checked_trace(bench) == nullptr || std::ranges::none_of(row.diagnoses, objects)) return {};
  try {
    const Rerun poisoned{"new device memory filled with NaN",
                         {fmt::format("{}=1", poison_variable)}};
    const auto difference = try_change(bench, plain_rerun, poisoned, true);
    if (!difference) return {};
    return {{row.variant, {{Symptom::poison_matters, *difference}}}};
  } catch (const NotCompared& why) {
    return {only_gap(
        row, {"poison", "Whether memory that was never written changes the output", why.what()})};
  }
}

std::vector<Evidence> try_poison_in_shared_memory(Bench& bench) {
  const Evidence& row = bench.rows[0];
  const ProgramTrace* trace = trace_to_build_on(bench);
  if (trace == nullptr || !row.hazards.empty() || has_sanitizer_fault(row)) return {};
  std::vector<OwnKernel> kernels = trace->habits.kernels;
  std::erase_if(kernels, [](const OwnKernel& kernel) { return !kernel.uses_shared_memory; });
  if (kernels.empty()) return {};
  try {
    const auto difference = try_change(bench, plain_rerun, with_shared_poison(""));
    const OwnKernel* reader = difference ? find_reader(bench, kernels) : nullptr;
    if (reader == nullptr) return {};
    return {{.variant = row.variant,
             .hazards = {{.kind = HazardKind::unwritten_shared,
                          .kernel = short_kernel_name(reader->symbol.c_str()),
                          .difference = *difference}}}};
  } catch (const NotCompared& why) {
    return {only_gap(
        row, {"poison", "Shared memory that is read before it is written", why.what(), true})};
  }
}

}  // namespace culab
