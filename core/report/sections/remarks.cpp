// What stands under an experiment's table: doubts, notes, what each variant does, and what was
// not checked.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_remarks = 50, most_rows_named = 4;

/// Says each text once, with the rows that it is true of.
class Remarks {
 public:
  explicit Remarks(const View& view) : view_(view) {}

  void add(const std::string& text, const Result& result) { add(text, text, result); }

  /// Texts with one key differ only in their figures, and the last speaks for them all.
  void add(const std::string& key, const std::string& text, const Result& result) {
    Remark* remark = find_named(remarks_, key);
    if (remark == nullptr && remarks_.size() == most_remarks) {
      ++untold_;
      return;
    }
    if (remark == nullptr) remark = &remarks_.emplace_back(Remark{key, text});
    remark->varies |= text != remark->text;
    remark->text = text;
    remark->rows.push_back(&result);
  }

  [[nodiscard]] Strings lines(std::string_view sign) const {
    Strings lines;
    for (const Remark& remark : remarks_) {
      lines.push_back(fmt::format("{} {}{}: {}", sign, subject(remark.rows),
                                  remark.varies ? ", in the last of them" : "",
                                  markdown::text(remark.text)));
    }
    if (untold_ > 0)
      lines.push_back(
          fmt::format("{} {} more: see `results.json`.", sign, count_of(untold_, "row")));
    return lines;
  }

 private:
  struct Remark {
    std::string name, text;
    bool varies = false;
    Picked rows;
  };

  [[nodiscard]] std::string subject(const Picked& rows) const {
    if (rows.size() == view_.rows.size() && rows.size() > 1) return "every row";
    Strings labels;
    for (const Result* result : rows) {
      std::string label = rows.size() <= most_rows_named ? row_label(view_, *result)
                                                         : markdown::code(result->variant);
      if (!has(labels, label)) labels.push_back(std::move(label));
    }
    return rows.size() <= most_rows_named
               ? join(labels, "; ")
               : fmt::format("{} of {}", count_of(rows.size(), "row"), listed(labels));
  }

  const View& view_;
  std::vector<Remark> remarks_;
  std::size_t untold_ = 0;
};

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
    lines.push_back(fmt::format("{} measures launching, not its work: {} takes {}, against its {}.",
                                row_label(view, *result),
                                census.graph
                                    ? "a graph chaining " + count_of(launches, "empty kernel")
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
  return table.render();
}

}  // namespace

void add_gaps(Document& document, const View& view) {
  Remarks gaps(view), skips(view);
  for (const Result& result : view.rows) {
    for (const Gap& gap : result.not_checked) gaps.add(describe_gap(gap), result);
    if (result.status == Status::skipped) skips.add(result.message, result);
  }
  document.add("### Not checked",
               markdown::bullets(concat(skips.lines("Skipped"), gaps.lines("In"))));
}

void add_remarks(Document& document, const View& view) {
  Remarks doubts(view), notes(view);
  for (const Result& result : view.rows) {
    for (const Finding& finding : result.findings) {
      if (is_detail(finding) || finding.origin == Origin::counters) continue;
      // These differ between variants. What is wrong with a check, or with the machine, does not.
      const bool own =
          finding.origin == Origin::timing && finding.kind != FindingKind::unsteady_time;
      const std::string key =
          own ? fmt::format("{} {}", name_of(finding.kind), result.variant) : finding.message;
      const std::string told = trimmed(finding.message + " " + advice_for(finding));
      (finding.severity == Severity::note ? notes : doubts)
          .add(key, fmt::format("{} ({})", told, name_of(finding.kind)), result);
    }
  }
  Strings lines = concat(concat(doubts.lines("⚠"), launch_remarks(view)), notes.lines("Note on"));
  if (!view.experiment.explain && std::ranges::count(view.rows, Cause::unknown, &Result::cause) > 0)
    lines.emplace_back(
        "Where the limit is unknown, `--explain` reads the GPU's counters to find it.");
  document.add(markdown::bullets(lines));
  document.add(variants_table(view));
}

}  // namespace culab
