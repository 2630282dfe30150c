// The rows that get a heading of their own: what each reported and printed.

#include <fmt/format.h>

#include <algorithm>

#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_details = 50, most_processes = 8;
constexpr std::size_t most_notes = 20, most_note_letters = 2000;

/// What the sanitizer complained of is among the findings.
std::string describe_clean_tools(const Result& result) {
  Strings clean;
  for (const Diagnosis& diagnosis : result.diagnoses) {
    const SanitizerTool tool = diagnosis.tool;
    const auto objects = [&](const Diagnosis& other) {
      return other.tool == tool && !other.complaints.empty();
    };
    if (std::ranges::none_of(result.diagnoses, objects) && !has(clean, name_of(tool)) &&
        find_gap(result, name_of(tool)) == nullptr)
      clean.emplace_back(name_of(tool));
  }
  const std::string tried = markdown::text(join(result.tried, " "));
  if (clean.empty()) return tried;
  if (!result.hazards.empty())
    return fmt::format("compute-sanitizer ({}) did not see this fault, and found no other.",
                       listed(clean));
  return trimmed(fmt::format("compute-sanitizer ({}) found no fault. {}", listed(clean), tried));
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

std::string name_failure(const Result& result) {
  const int line = result.findings.empty() ? 0 : result.findings[0].line;
  return fmt::format("{}:{}: {}", result.variant, line, result.message);
}

/// A process takes a page. So of many, these are each variant's first failure and last row, and the
/// first few unexpected failures that differ.
Picked telling_processes(Picked rows) {
  if (rows.size() <= most_processes) return rows;
  std::map<std::string, const Result*> failed, last;
  std::map<std::string, const Result*> surprises;  // By what went wrong.
  for (const Result* result : rows) {
    last[result->variant] = result;
    if (!is_failure(result->status)) continue;
    failed.try_emplace(result->variant, result);
    if (!result->expected && surprises.size() < most_processes)
      surprises.try_emplace(name_failure(*result), result);
  }
  std::erase_if(rows, [&](const Result* result) {
    return result != failed[result->variant] && result != last[result->variant] &&
           result != surprises[name_failure(*result)];
  });
  return rows;
}

/// Its findings have said why it failed, if it has an error.
bool has_untold_failure(const Result& row) {
  return is_failure(row.status) && !has_finding(row, Severity::error);
}

bool has_details(const Result& row) {
  const bool ran =
      row.status != Status::skipped || find_incident(row, Symptom::interrupted) != nullptr;
  return ran &&
         (has_untold_failure(row) || row.program || !row.notes.empty() || !row.tables.empty() ||
          !row.series.empty() || !row.output.empty() || !describe_clean_tools(row).empty());
}

}  // namespace

void add_details(Document& document, const View& view) {
  const Picked all = pick(view.rows, has_details);
  Picked rows = is_program(view.experiment.subject) ? telling_processes(all) : all;
  std::ranges::stable_partition(rows, [](const Result* row) { return is_failure(row->status); });
  rows.resize(std::min(rows.size(), most_details));
  for (const Result* row : rows) {
    const std::string status =
        is_failure(row->status) ? fmt::format(": {}", name_of(row->status)) : "";
    document.add("### " + row_label(view, *row) + status);
    if (has_untold_failure(*row)) document.add(markdown::text(row->message));
    add_reported(document, view, *row);
    if (row->program) add_process(document, view, *row);
  }
  if (all.size() > rows.size())
    document.add(fmt::format("The details of {} more are in `results.json`.",
                             count_of(all.size() - rows.size(), "row")));
}

}  // namespace culab
