// What stands under an experiment's table: lesser findings, and what each variant does.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

/// The last row of the variant that `wanted` accepts: in a sweep, the largest as a rule.
const Result* last_row(const View& view, const std::string& variant, const auto& wanted) {
  const auto found = std::find_if(view.rows.rbegin(), view.rows.rend(), [&](const Result& result) {
    return result.variant == variant && wanted(result);
  });
  return found != view.rows.rend() ? &*found : nullptr;
}

Strings launch_remarks(const View& view) {
  Strings lines;
  for (const std::string& variant : view.experiment.variants) {
    const Result* result =
        last_row(view, variant, [](const Result& row) { return row.cause == Cause::launch; });
    if (result == nullptr || !result->timing || !result->seconds) continue;
    const Census census = result->timing->census.value_or(Census{});
    const std::size_t launches = std::max<std::size_t>(1, census.launches + census.copies);
    lines.push_back(
        fmt::format("The time of {} is mostly launch overhead: {} takes {}, against its {}.",
                    row_label(view, *result),
                    census.graph ? "a graph chaining " + count_of(launches, "empty kernel")
                                 : "launching " + count_of(launches, "empty kernel"),
                    format_quantity(result->timing->launch_floor, Unit::seconds),
                    format_quantity(result->seconds->estimate, Unit::seconds)));
  }
  return lines;
}

std::string variants_table(const View& view) {
  Grid table;
  for (const std::string& variant : view.experiment.variants) {
    const VariantInfo* info = find_named(view.experiment.subject.variants, variant);
    table.row();
    table.cell("Variant", markdown::code(variant));
    table.cell("What it does", info != nullptr ? markdown::text(info->help) : "");
    const Result* result =
        last_row(view, variant, [](const Result& row) { return row.timing && row.timing->census; });
    const Census census = result != nullptr ? *result->timing->census : Census{};
    Strings kernels;
    for (const Kernel& kernel : census.kernels) {
      kernels.push_back(fmt::format("{}: grid {}, block {}, {} registers, {} shared",
                                    markdown::code(kernel.name), markdown::text(kernel.grid),
                                    markdown::text(kernel.block), kernel.registers,
                                    format_quantity(kernel.shared_bytes, Unit::bytes)));
    }
    table.figure("Launches", census.launches > 0 ? count_text(census.launches) : "");
    table.cell(view.varying.empty() ? "Kernels" : "Kernels, in the last case", join(kernels, "; "));
  }
  return table.columns_in_use() > 1 ? table.render() : "";
}

}  // namespace

void add_remarks(Document& document, const View& view) {
  Strings lines = concat(lesser_findings(view), launch_remarks(view));
  if (!view.experiment.explain && std::ranges::count(view.rows, Cause::unknown, &Result::cause) > 0)
    lines.emplace_back(
        "Where the limit is unknown, `--explain` reads the GPU's counters to find it.");
  document.add(markdown::bullets(lines));
  if (!is_program(view.experiment.subject)) document.add(variants_table(view));
}

}  // namespace culab
