// The rows that get a heading of their own: failures, and what the plugin reported.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_details = 50;
constexpr std::size_t most_notes = 20, most_note_letters = 2000;

/// What the sanitizer complained of is among the findings.
std::string describe_clean_tools(const Result& result) {
  Strings clean;
  for (const auto& [tool, complaints] : result.diagnoses) {
    if (complaints.empty() && find_gap(result, name_of(tool)) == nullptr)
      clean.emplace_back(name_of(tool));
  }
  if (clean.empty()) return "";
  return fmt::format("compute-sanitizer ({}) observed nothing in this run.", listed(clean));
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
  const bool is_told = has_finding(result, Severity::error) &&
                       result.message.starts_with(result.findings[0].message);
  if (!is_told) document.add(markdown::text(result.message));
  for (const Finding& finding : result.findings) {
    if (is_detail(finding)) add_finding(document, finding);
  }
}

void add_reported(Document& document, const View& view, const Result& result) {
  for (const std::string& note : first_of(result.notes, most_notes))
    document.add(markdown::text(note.substr(0, most_note_letters)) +
                 (note.size() > most_note_letters ? "…" : ""));
  if (result.notes.size() > most_notes)
    document.add(fmt::format("{} more are in `results.json`.",
                             count_of(result.notes.size() - most_notes, "note")));
  document.add(describe_clean_tools(result));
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

void add_finding(Document& document, const Finding& finding, const std::string& seen_in) {
  const std::string place = format_place(SourceLine{finding.file, finding.line});
  document.add(fmt::format(
      "**{}**{} ({}): {}{}",
      words("❌ Error", "⚠ Warning", "Note").at(static_cast<std::size_t>(finding.severity)),
      place.empty() ? "" : " at " + markdown::code(place), name_of(finding.kind),
      markdown::text(finding.message), seen_in));
  if (!finding.source.empty()) document.add(markdown::code_block(finding.source, "cpp"));
  document.add(markdown::text(advice_for(finding)));
}

bool is_detail(const Finding& finding) {
  return finding.severity == Severity::error || finding.origin == Origin::sanitizer;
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
