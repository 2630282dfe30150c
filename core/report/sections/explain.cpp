// What --explain read: why each kernel is slow, its hottest lines, and its counters.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/causes.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_rows_told = 24;

std::string quote_lines(const Profile& profile) {
  Strings lines;
  for (const auto& [place, share, stall] : profile.lines) {
    const std::string_view wait = waited_for(stall);
    lines.push_back(fmt::format("// {}: {} of the samples{}{}", format_place(place),
                                percent_text(share), wait.empty() ? "" : ", mostly waiting for ",
                                wait));
    if (!place.source.empty()) lines.push_back(place.source);
  }
  return lines.empty() ? "" : markdown::code_block(join(lines, "\n"), "cpp");
}

void tell(Document& document, const View& view, const Result& result, const Profile& profile,
          const Card& card) {
  std::vector<Explanation> all = find_waste(profile);
  if (all.empty()) all = {explain_profile(profile, card)};
  Strings sentences;
  for (const Explanation& one : all) sentences.push_back(one.sentence + " " + one.remedy);
  const std::string place = format_place(profile.launched_at);
  document.add(fmt::format("**{}**{}: {}", row_label(view, result),
                           place.empty() ? "" : ", at " + markdown::code(place),
                           markdown::text(join(sentences, " "))));
  document.add(quote_lines(profile));
}

/// Of the rows that have one variant and cause, the last: in a sweep, the largest as a rule. The
/// counters of a run that is mostly its launch say little.
Picked rows_to_tell(const View& view) {
  Picked rows;
  for (const Result& result : view.rows) {
    if (result.profiles.empty() || result.cause == Cause::launch) continue;
    std::erase_if(rows, [&](const Result* earlier) {
      return earlier->variant == result.variant && earlier->cause == result.cause;
    });
    rows.push_back(&result);
  }
  if (rows.size() > most_rows_told) rows.erase(rows.begin(), rows.end() - most_rows_told);
  return rows;
}

std::string counters_table(const View& view, const Picked& rows) {
  Grid table;
  for (const Result* result : rows) {
    for (const Profile& profile : result->profiles) {
      table.row();
      table.cell("Row", view.rows.size() > 1 ? row_label(view, *result) : "");
      const bool named = result->profiles.size() > 1 || view.rows.size() == 1;
      table.cell("Kernel", named ? markdown::code(profile.kernel.name) : "");
      for (const BuiltInMetric& metric : built_in_metrics()) {
        if (metric.needs != Needs::counters) continue;
        const double value = metric.from_counters(profile.counters);
        const std::string text =
            metric.unit == Unit::percent ? percent_text(value) : fmt::format("{:.1f}", value);
        table.figure(metric.heading, value < 0.01 ? "" : text);
      }
    }
  }
  return table.render();
}

}  // namespace

void add_causes(Document& document, const Run& run, const View& view) {
  const auto rows = rows_to_tell(view);
  if (rows.empty()) return;
  document.add("### What limits each kernel");
  for (const Result* result : rows) {
    const Card* card = card_of(run, *result);
    for (const Profile& profile : result->profiles)
      tell(document, view, *result, profile, card != nullptr ? *card : Card{});
  }
  document.add(
      "How much of its peak each unit reached, and what was counted. An empty cell is under 1%.",
      counters_table(view, rows));
  add_roofline(document, run, view);
}

}  // namespace culab
