// A program against its reference: what was compared, and the time of each kernel.

#include <fmt/format.h>

#include "report/sections/sections.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

constexpr std::size_t most_matches_told = 12;

std::string kernels_table(const Result& result, const GpuTimes& before, const GpuTimes& after) {
  Grid table;
  const auto add_row = [&](const std::string& name, const KernelTime* old, const KernelTime* now) {
    table.row();
    table.cell("Kernel", name);
    table.cell("old", markdown::code(result.match->reference),
               old != nullptr ? format_time(old->seconds, before.runs) : "", Grid::right);
    table.cell("new", markdown::code(result.variant) + (result.tuned.empty() ? "" : ", tuned"),
               now != nullptr ? format_time(now->seconds, after.runs) : "", Grid::right);
    if (old == nullptr || now == nullptr || now->seconds.estimate <= 0) return;
    const Interval speedup = ratio(old->seconds, now->seconds);
    table.figure("Speed-up", fmt::format("{:.2f}×", speedup.estimate));
    table.figure("95% interval", fmt::format("{:.2f} to {:.2f}", speedup.low, speedup.high));
  };
  for (const KernelTime& kernel : before.kernels)
    add_row(markdown::code(kernel.name), &kernel, find_named(after.kernels, kernel.name));
  for (const KernelTime& kernel : after.kernels) {
    if (find_named(before.kernels, kernel.name) == nullptr)
      add_row(markdown::code(kernel.name), nullptr, &kernel);
  }
  const KernelTime old_total{"", before.total}, new_total{"", after.total};
  if (before.kernels.size() + after.kernels.size() > 2 ||
      before.kernels[0].name != after.kernels[0].name)
    add_row("All kernels", &old_total, &new_total);
  return table.render();
}

std::string describe_differences(const Match& match) {
  if (match.differing > 0) return count_text(match.differing) + " did not match";
  if (!match.unsure.empty()) return "some differences may or may not be rounding";
  if (match.tolerated == 0) return "none differs";
  return fmt::format(
      "they differ by up to {}. That is within the tolerance for rounding, which is about 0.01% or "
      "the last printed digit unless the config sets one",
      describe_tolerated(match));
}

std::string describe_compared(const Match& match) {
  std::string text =
      match.compared == 0
          ? "Nothing could be compared."
          : fmt::format("{} in {} {} compared, and {}.", count_of(match.compared, "value"),
                        listed(match.outputs), match.compared == 1 ? "was" : "were",
                        describe_differences(match));
  if (!match.left_out.empty()) text += " Left out: " + join(match.left_out, "; ") + ".";
  return markdown::text(text);
}

}  // namespace

void add_matches(Document& document, const View& view) {
  std::size_t told = 0;
  for (const Result& result : view.rows) {
    if (!result.match || !result.match->binding || told++ >= most_matches_told) continue;
    const Match& match = *result.match;
    document.add(fmt::format(
        "### {} against {}", row_label(view, result),
        match.reference == result.variant ? "its own values" : markdown::code(match.reference)));
    document.add(describe_compared(match));
    if (!kernel_speedup_of(result)) continue;
    document.add(kernels_table(result, *match.reference_times, *result.gpu_times));
    document.add(
        fmt::format("Each time is the GPU's for all launches of that kernel, as the mean of {} "
                    "runs. The two programs took turns.",
                    result.gpu_times->runs));
  }
}

}  // namespace culab
