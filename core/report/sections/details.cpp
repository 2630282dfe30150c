// What follows an experiment's table: explanations, failures, and what the plugin reported.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

using Grid = markdown::Table;

constexpr std::size_t most_details = 50, most_labels = 4;
constexpr std::size_t most_notes = 20, most_note_letters = 2000;

/// Says each text once, with the rows that it is true of.
class Remarks {
 public:
  explicit Remarks(const View& view) : view_(view) {}

  void add(const std::string& text, const Result& result) { add(text, text, result); }

  /// Texts with one key differ only in their figures, and the last speaks for them all.
  void add(const std::string& key, const std::string& text, const Result& result) {
    Remark* remark = find_named(remarks_, key);
    if (remark == nullptr && remarks_.size() == most_details) {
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
    std::vector<const Result*> rows;
  };

  [[nodiscard]] std::string subject(const std::vector<const Result*>& rows) const {
    if (rows.size() == view_.rows.size() && rows.size() > 1) return "every row";
    Strings labels;
    for (const Result* result : rows) {
      std::string label =
          rows.size() <= most_labels ? row_label(view_, *result) : markdown::code(result->variant);
      if (!has(labels, label)) labels.push_back(std::move(label));
    }
    return rows.size() <= most_labels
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
    const VariantInfo* info = find_named(view.experiment.plugin.variants, variant);
    table.row();
    table.cell("Variant", markdown::code(variant));
    table.cell("What it does", info != nullptr ? markdown::text(info->help) : "");
    const Result* result =
        last_row(view, variant, [](const Result& row) { return row.timing && row.timing->census; });
    const Census census =
        result != nullptr ? result->timing.value_or(Timing{}).census.value_or(Census{}) : Census{};
    Strings kernels;
    for (const Kernel& kernel : census.kernels) {
      kernels.push_back(fmt::format("{}: grid {}, block {}, {} registers, {} shared",
                                    markdown::code(kernel.name), markdown::text(kernel.grid),
                                    markdown::text(kernel.block), kernel.registers,
                                    format_quantity(kernel.shared_bytes, Unit::bytes)));
    }
    table.cell("Launches",
               census.launches > 0 ? format_whole(static_cast<std::int64_t>(census.launches)) : "",
               Grid::right);
    table.cell(view.varying.empty() ? "Kernels" : "Kernels, in the last case", join(kernels, "; "));
  }
  return table.render();
}

std::string text_of(const Finding& finding) {
  return trimmed(fmt::format("{} {}", finding.message, finding.remedy)) +
         fmt::format(" ({})", name_of(finding.kind));
}

/// The others are listed under the table, once for all the rows that have them.
bool is_detail(const Finding& finding) {
  return finding.severity == Severity::error || finding.origin == Origin::sanitizer;
}

/// What the sanitizer complained of is among the findings.
Strings diagnosis_lines(const Result& result) {
  Strings lines, clean;
  for (const Diagnosis& diagnosis : result.diagnoses) {
    const bool is_finding =
        result.status == Status::ok && &diagnosis == find_incomplete(result.diagnoses);
    if (is_finding) continue;
    if (!diagnosis.problem.empty()) {
      lines.push_back(fmt::format("compute-sanitizer ({}) did not complete: {}",
                                  name_of(diagnosis.pass), markdown::text(diagnosis.problem)));
    } else if (diagnosis.complaints.empty()) {
      clean.emplace_back(name_of(diagnosis.pass));
    }
  }
  if (!clean.empty())
    lines.push_back(
        fmt::format("compute-sanitizer ({}) observed nothing in this run.", listed(clean)));
  return lines;
}

std::string plugin_table(const Table& source) {
  Grid table;
  for (std::size_t row = 1; row < std::min(source.rows.size(), most_table_rows); ++row) {
    table.row();
    for (std::size_t column = 0; column < std::min(source.rows[0].size(), source.rows[row].size());
         ++column) {
      table.cell(std::to_string(column), markdown::text(source.rows[0][column]),
                 markdown::text(source.rows[row][column]), Grid::left);
    }
  }
  return table.render();
}

void add_plugin_charts(Document& document, const View& view, const Result& result) {
  std::vector<LineChart> charts;
  for (const Series& series : result.series) {
    auto chart = std::ranges::find(charts, series.title, &LineChart::title);
    if (chart == charts.end())
      chart = charts.insert(
          chart, {series.title, case_label(view, result), series.x_label, series.y_label});
    Line& line = chart->lines.emplace_back(Line{series.name, {}, chart->lines.size()});
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i)
      line.points.emplace_back(series.x[i], series.y[i]);
  }
  for (const LineChart& chart : charts) document.add_chart(chart);
}

void add_findings(Document& document, const Result& result) {
  const auto tells_failure = [](const Finding& finding) {
    return finding.severity == Severity::error && finding.origin == Origin::verification;
  };
  if (std::ranges::none_of(result.findings, tells_failure))
    document.add(markdown::text(result.message));
  for (const Finding& finding : result.findings) {
    if (!is_detail(finding)) continue;
    document.add((finding.severity == Severity::error ? "" : "⚠ ") +
                 markdown::text(text_of(finding)));
    if (!finding.source.empty())
      document.add(
          markdown::code_block(fmt::format("{}: {}", finding.line, finding.source), "cpp"));
  }
}

void add_reported(Document& document, const View& view, const Result& result) {
  for (const std::string& note :
       std::span(result.notes).first(std::min(result.notes.size(), most_notes)))
    document.add(markdown::text(note.substr(0, most_note_letters)) +
                 (note.size() > most_note_letters ? "…" : ""));
  if (result.notes.size() > most_notes)
    document.add(fmt::format("{} more are in `results.json`.",
                             count_of(result.notes.size() - most_notes, "note")));
  document.add(markdown::bullets(diagnosis_lines(result)));
  add_plugin_charts(document, view, result);
  for (const Table& table : result.tables)
    document.add(table.title.empty() ? "" : "**" + markdown::text(table.title) + "**",
                 plugin_table(table));
  if (!result.output.empty()) document.add("It printed:", markdown::code_block(result.output));
}

/// Gives each wanted row a heading and its details, up to a limit.
void add_details(Document& document, const View& view, const auto& wanted) {
  std::size_t count = 0;
  for (const Result& result : view.rows) {
    if (!wanted(result) || ++count > most_details) continue;
    const bool failed = is_failure(result.status);
    if (failed || view.rows.size() > 1)
      document.add(fmt::format("### {}{}", row_label(view, result),
                               failed ? fmt::format(": {}", name_of(result.status)) : ""));
    add_findings(document, result);
    add_reported(document, view, result);
  }
  if (count > most_details)
    document.add(fmt::format("The details of {} more are in `results.json`.",
                             count_of(count - most_details, "row")));
}

}  // namespace

void add_explanations(Document& document, const View& view) {
  Remarks doubts(view), warnings(view), notes(view), skips(view);
  for (const Result& result : view.rows) {
    Strings said;
    for (const Finding& finding : result.findings) {
      if (is_detail(finding) || finding.origin == Origin::counters) continue;
      // What is wrong with a check is the same for every variant.
      const std::string key = finding.origin == Origin::timing
                                  ? fmt::format("{} {}", name_of(finding.kind), result.variant)
                                  : finding.message;
      (finding.severity == Severity::note ? notes : doubts).add(key, text_of(finding), result);
      said.push_back(finding.message + " " + finding.remedy);
    }
    for (const std::string& warning : result.warnings) {
      if (!has(said, warning)) warnings.add(warning, result);
    }
    if (result.status == Status::skipped) skips.add(result.message, result);
  }
  Strings lines;
  for (const Strings& more : {doubts.lines("⚠"), launch_remarks(view), warnings.lines("⚠"),
                              notes.lines("Note on"), skips.lines("Skipped")})
    lines.insert(lines.end(), more.begin(), more.end());
  if (!view.experiment.explain && std::ranges::count(view.rows, Cause::unknown, &Result::cause) > 0)
    lines.emplace_back(
        "Where the limit is unknown, `--explain` reads the GPU's counters to find it.");
  document.add(markdown::bullets(lines));
  document.add(variants_table(view));
}

void add_failures(Document& document, const View& view) {
  add_details(document, view, [](const Result& result) { return is_failure(result.status); });
}

void add_observations(Document& document, const View& view) {
  add_details(document, view, [](const Result& result) {
    return result.status == Status::ok &&
           !(result.notes.empty() && result.tables.empty() && result.series.empty() &&
             result.output.empty() && result.diagnoses.empty());
  });
}

}  // namespace culab
