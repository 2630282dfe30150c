// What --explain read: why each kernel is slow, its hottest lines, and its counters.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/causes.hpp"
#include "analyse/counter_changes.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_rows_told = 24;

/// "62% of the instructions, mostly FP64", or nothing.
std::string describe_mix(const Mix& mix) {
  constexpr double least_share = 0.05;
  constexpr std::pair<InstructionKind, const char*> labels[]{
      {InstructionKind::fp32, "FP32"},
      {InstructionKind::fp64, "FP64"},
      {InstructionKind::conversion, "conversions"},
      {InstructionKind::integer, "integer"},
      {InstructionKind::special, "special functions"},
      {InstructionKind::mma, "mma"},
      {InstructionKind::wgmma, "wgmma"},
      {InstructionKind::shared, "shared accesses"}};
  if (mix.total() < least_share) return "";
  std::string text = percent_text(mix.total()) + " of the instructions";
  for (const auto& [kind, label] : labels) {
    if (2 * mix.share_of(kind) > mix.total()) text += fmt::format(", mostly {}", label);
  }
  return text;
}

/// The rate in the table of results counts the bytes that the plugin states.
std::string describe_cached_bytes(const Result& result, const Card& card) {
  constexpr double most_passed = 0.85, least_use = 0.5;
  const Counters& counters = result.profiles[0].counters;
  if (!result.timing || !result.timing->census || result.timing->census->launches != 1 ||
      counters.memory_bytes <= 0 || counters.memory_bytes > most_passed * result.work.bytes ||
      result.work.bytes < least_use * card.peak_bandwidth * counters.seconds)
    return "";
  return fmt::format(
      "Its bandwidth counts {}, of which only {} pass to or from the memory while it runs. L2 "
      "holds the rest.",
      format_quantity(result.work.bytes, Unit::bytes),
      format_quantity(counters.memory_bytes, Unit::bytes));
}

/// A kernel's counters know neither what its launch costs nor which bytes it must move.
std::string describe_headroom(const Result& result, const Card& card, double gain) {
  if (!result.seconds || !result.timing || !result.timing->census ||
      result.timing->census->launches != 1)
    return "";
  const double for_launch = result.timing->launch_floor;
  const bool fills_l2 = result.work.footprint > card.l2_cache && card.peak_bandwidth > 0;
  const double for_bytes =
      fills_l2 ? std::min(result.work.bytes, result.work.footprint) / card.peak_bandwidth : 0;
  const double left = result.seconds->estimate / std::max(for_launch, for_bytes);
  if (left <= 1 || left > 0.9 * gain) return "";
  return fmt::format("{} about {:.3g}× for the variant as a whole.",
                     for_bytes > for_launch
                         ? "Unless it moves fewer bytes, the memory's peak allows only"
                         : "The cost of its launch allows only",
                     std::round(10 * left) / 10);
}

std::string quote_lines(const Profile& profile) {
  Strings lines;
  for (const auto& [place, share, stall, mix] : hottest_lines(profile)) {
    const std::string_view wait = waited_for(stall);
    lines.push_back(
        fmt::format("// {}: {} of the PC samples", format_place(place), percent_text(share)));
    if (!wait.empty())
      lines.back() += fmt::format(", mostly waiting for {} (stall {})", wait, stall);
    if (const std::string kinds = describe_mix(mix); !kinds.empty()) lines.back() += "; " + kinds;
    if (!place.source.empty()) lines.push_back(place.source);
  }
  return lines.empty() ? "" : markdown::code_block(join(lines, "\n"), "cpp");
}

void tell(Document& document, const View& view, const Result& result, const Profile& profile,
          const Card& card) {
  Strings sentences;
  const Explanations all = explain_profile(profile, card);
  for (const Explanation& one : all) {
    const std::string headroom =
        &one == all.data() ? describe_headroom(result, card, one.gain) : "";
    sentences.insert(sentences.end(), {one.sentence, describe_gain(one), headroom, one.remedy});
  }
  sentences.push_back(describe_cached_bytes(result, card));
  std::erase(sentences, "");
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

std::string counters_table(const Run& run, const View& view, const Picked& rows) {
  Grid table;
  for (const Result* result : rows) {
    for (const Profile& profile : result->profiles) {
      table.row();
      table.cell("Variant", view.rows.size() > 1 ? row_label(view, *result) : "");
      const bool named = result->profiles.size() > 1 || view.rows.size() == 1;
      table.cell("Kernel", named ? markdown::code(profile.kernel.name) : "");
      for (const BuiltInMetric& metric : built_in_metrics()) {
        if (metric.needs != Needs::counters) continue;
        const double value = metric.from_counters(profile.counters);
        const std::string text =
            metric.unit == Unit::percent ? percent_text(value) : fmt::format("{:.1f}", value);
        table.figure(metric.heading, value < 0.01 ? "" : text);
      }
      const Card* card = card_of(run, *result);
      const double clock = card != nullptr ? clock_of(profile.counters, *card) : 0;
      table.figure("Clock while profiled", clock > 0 ? clock_text(clock) : "");
    }
  }
  return table.render();
}

/// Otherwise one launch of each does not do the same work.
bool launch_alike(const Result& left, const Result& right) {
  const auto launches = [](const Result& row) {
    return row.timing.value_or(Timing{}).census.value_or(Census{}).launches;
  };
  return launches(left) == launches(right);
}

/// Each row against the explained row before it in its case.
std::string changes_table(const View& view, const Picked& rows) {
  Grid table;
  for (const Rows one_case : cases_of(view.rows)) {
    const Result* before = nullptr;
    for (const Result& result : one_case) {
      if (result.profiles.empty()) continue;
      if (before != nullptr && std::ranges::count(rows, &result) > 0 &&
          launch_alike(*before, result)) {
        const Counters &old = before->profiles[0].counters, &now = result.profiles[0].counters;
        const Strings changes = describe_changes(old, now);
        table.row();
        table.cell("Variant", row_label(view, result));
        table.cell("Against", markdown::code(before->variant));
        if (result.program) {
          table.figure("Kernel speed-up", format_speedup(old.seconds / now.seconds));
        } else if (const auto speedup = speedup_over(before, result)) {
          table.figure("Speed-up", format_speedup(speedup->estimate));
        }
        table.cell("What changed",
                   changes.empty() ? "none of the counted amounts" : join(changes, "; "));
      }
      before = &result;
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
      "Utilisation, in percent of each unit's peak at the clock at which the kernel ran, and other "
      "counters. Shares under 1% are left blank. The clock is an estimate, which can be 10% off, "
      "and is left blank for a kernel that is too short to tell it. "
      "Sectors are per request of a warp, where 4 is ideal for floats and 16 for float4. Bank "
      "conflicts are a share of shared-memory wavefronts.",
      counters_table(run, view, rows));
  document.add(
      "What changed from one variant to the next. The counters are from one launch of the longest "
      "kernel:",
      changes_table(view, rows));
  add_roofline(document, run, view);
}

}  // namespace culab
