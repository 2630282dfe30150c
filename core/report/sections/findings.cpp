// The two things that a report tells of its rows: what was found, and what was not checked.

#include <fmt/format.h>

#include "analyse/sightings.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_gaps = 50, most_rows_named = 4;

std::string name_rows(const View& view, const Picked& rows) {
  if (rows.size() == view.rows.size() && rows.size() > 1) return "every result";
  Strings labels;
  for (const Result* result : rows) {
    const std::string label =
        rows.size() <= most_rows_named ? row_label(view, *result) : markdown::code(result->variant);
    add_once(labels, label);
  }
  return rows.size() <= most_rows_named
             ? join(labels, "; ")
             : fmt::format("{} of {}", count_of(rows.size(), "result"), listed(labels));
}

std::string name_rows(const View& view, const Picked& rows, const Finding& finding) {
  if (is_of_measured_case(finding)) return name_rows(view, rows);
  Strings variants;
  for (const Result* row : rows) add_once(variants, markdown::code(row->variant));
  return listed(variants);
}

/// Numbered, with an arrow at the finding's own line. Results of format 1 hold only that line.
std::string quote_source(const Finding& finding) {
  const Excerpt excerpt =
      finding.excerpt.lines.empty() ? Excerpt{finding.line, {finding.source}} : finding.excerpt;
  const std::size_t digits =
      std::to_string(excerpt.first_line + std::ssize(excerpt.lines) - 1).size();
  Strings lines;
  std::ptrdiff_t number = excerpt.first_line;
  for (const std::string& text : excerpt.lines) {
    lines.push_back(fmt::format("{} {:>{}} |{}{}", number == finding.line ? "→" : " ", number,
                                digits, text.empty() ? "" : " ", text));
    ++number;
  }
  return join(lines, "\n");
}

/// It gets a paragraph before the results. The others get a line each under them.
bool stands_out(const Finding& finding) {
  return finding.severity == Severity::error || finding.line > 0 ||
         finding.origin == Origin::sanitizer || finding.origin == Origin::probes ||
         finding.origin == Origin::schedules;
}

/// Those from counters have a section of their own.
std::vector<Sighting> findings_to_tell(const View& view, bool standing_out) {
  std::vector<Sighting> sightings = distinct_findings(view);
  std::erase_if(sightings, [&](const Sighting& sighting) {
    return sighting.finding->origin == Origin::counters ||
           stands_out(*sighting.finding) != standing_out;
  });
  return sightings;
}

}  // namespace

void add_findings(Document& document, const Run& run, const View& view) {
  const std::vector<Sighting> sightings = findings_to_tell(view, true);
  if (!sightings.empty()) document.add("### Findings");
  for (const auto& [finding, rows] : sightings) {
    const std::string place = format_place(SourceLine{finding->file, finding->line});
    document.add(fmt::format(
        "**{}**{} ({}): {}{}",
        words("❌ Error", "⚠ Warning", "Note").at(static_cast<std::size_t>(finding->severity)),
        place.empty() ? "" : " at " + markdown::code(place), name_of(finding->kind),
        markdown::text(finding->message),
        view.rows.size() > 1 ? " Seen in " + name_rows(view, rows, *finding) + "." : ""));
    if (!finding->source.empty())
      document.add(markdown::code_block(quote_source(*finding),
                                        is_python({finding->file}) ? "python" : "cpp"));
    document.add(markdown::text(advice_for(*finding)));
    if (finding->command.empty()) continue;
    document.add("This command shows it:", markdown::code_block(finding->command, "sh"));
    if (!run.source.empty())
      document.add(fmt::format("If you were sent this folder, run it there, with {} as its file.",
                               markdown::code(run.source[0])));
  }
  if (sightings.size() == most_distinct)
    document.add("Any further findings are in `results.json`.");
}

Strings lesser_findings(const View& view) {
  Strings lines;
  for (const auto& [finding, rows] : findings_to_tell(view, false)) {
    // Their figures differ from row to row.
    const bool varies = rows.size() > 1 && has_figures_of_its_row(*finding);
    lines.push_back(
        fmt::format("{} {}{}: {} ({})", finding->severity == Severity::note ? "Note on" : "⚠",
                    name_rows(view, rows), varies ? ", in the last of them" : "",
                    markdown::text(trimmed(finding->message + " " + advice_for(*finding))),
                    name_of(finding->kind)));
  }
  return lines;
}

void add_gaps(Document& document, const View& view) {
  struct Missed {
    std::string name;  // What was not checked, and why.
    Picked rows;
  };
  std::vector<Missed> all;
  const auto add = [&](const std::string& text, const Result& row) {
    Missed* known = find_named(all, text);
    if (known == nullptr && all.size() <= most_gaps) known = &all.emplace_back(Missed{text});
    if (known != nullptr) known->rows.push_back(&row);
  };
  for (const Result& row : view.rows) {
    if (row.status == Status::skipped) add("Skipped: " + row.message, row);
    for (const Gap& gap : row.not_checked) add(describe_gap(gap), row);
  }
  Strings lines;
  for (const auto& [text, rows] : all)
    lines.push_back(markdown::text(text) +
                    (view.rows.size() > 1 ? " *In " + name_rows(view, rows) + ".*" : ""));
  if (lines.size() > most_gaps) lines.back() = "More are in `results.json`.";
  document.add("### Not checked", markdown::bullets(lines));
}

}  // namespace culab
