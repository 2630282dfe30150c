#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/counter_changes.hpp"
#include "model/json.hpp"
#include "report/report.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_ratio_bars = 30, most_same = 50, most_rows = 200,
                      most_rows_in_json = 10'000;

std::string outcome(const Outline::Row* row) {
  if (row == nullptr) return "";
  return row->seconds ? format_time(*row->seconds, row->method.samples)
                      : std::string(name_of(row->status));
}

/// The worst first, and within each kind of change the largest.
std::vector<Pair> in_order(std::vector<Pair> pairs) {
  std::ranges::stable_sort(pairs, {}, [](const Pair& pair) {
    const bool moved = pair.change == Change::slower || pair.change == Change::faster;
    const double size = moved ? std::abs(std::log(pair.ratio.value_or(Interval{}).estimate)) : 0;
    const bool fails = pair.change == Change::newly_fails || pair.change == Change::still_fails;
    return std::tuple(!fails, pair.change == Change::same, pair.change, -size);
  });
  return pairs;
}

ComparisonJson file_of(const Comparison& comparison, std::span<const Pair> pairs) {
  ComparisonJson file{.conclusion = comparison.conclusion(),
                      .threshold = comparison.threshold,
                      .warnings = concat(comparison.doubts, comparison.warnings)};
  for (std::size_t i = 0; i < names_of(Change{}).size(); ++i)
    file.counts[std::string(names_of(Change{})[i])] = comparison.count(static_cast<Change>(i));
  for (const Pair& pair : pairs) {
    if (pair.change == Change::same || file.rows.size() == most_rows_in_json) break;
    const Outline::Row& row = pair.after != nullptr ? *pair.after : *pair.before;
    file.rows.push_back({std::string(row.experiment), std::string(row.variant),
                         std::string(row.label), row.params, pair.change,
                         pair.before != nullptr ? pair.before->seconds : std::nullopt,
                         pair.after != nullptr ? pair.after->seconds : std::nullopt, pair.ratio,
                         std::string(row.message)});
  }
  return file;
}

BarChart change_chart(const Comparison& comparison, std::span<const Pair> pairs) {
  BarChart chart{.title = "Change in time",
                 .subtitle = "Left is faster, right is slower · lines are 95% intervals",
                 .unit = Unit::percent,
                 .around_zero = true};
  for (const Pair& pair : pairs) {
    if (!pair.ratio || chart.bars.size() == most_ratio_bars) continue;
    const auto [estimate, low, high] = pair.gpu_ratio.value_or(*pair.ratio);
    const std::size_t vermilion = 3, blue = 0, grey = 7;
    chart.bars.push_back({comparison.name_of(pair) + (pair.gpu_ratio ? ", its kernels" : ""),
                          {estimate - 1, low - 1, high - 1},
                          fmt::format("{:+.1f}% ({})", 100 * (estimate - 1), in_words(pair.change)),
                          pair.change == Change::slower   ? vermilion
                          : pair.change == Change::faster ? blue
                                                          : grey});
  }
  return chart;
}

std::string pairs_table(const Comparison& comparison, std::span<const Pair> pairs) {
  Grid table;
  for (const Pair& pair : pairs) {
    const bool bad = pair.change == Change::slower || pair.change == Change::newly_fails;
    table.row();
    table.cell("Case", markdown::text(comparison.name_of(pair)));
    table.figure("Old", outcome(pair.before));
    table.figure("New", outcome(pair.after));
    table.figure("New ÷ old", pair.ratio ? fmt::format("{:.3f}", pair.ratio->estimate) : "");
    table.figure(
        "95% interval",
        pair.ratio ? fmt::format("{:.3f} to {:.3f}", pair.ratio->low, pair.ratio->high) : "");
    table.cell("Verdict", fmt::format("{0}{1}{0}", bad ? "**" : "", in_words(pair.change)));
    table.cell("Cause", pair.change == Change::newly_fails || pair.change == Change::still_fails
                            ? markdown::text(pair.after->message)
                            : "");
  }
  return table.render();
}

std::string kernel_pairs_table(const Comparison& comparison, std::span<const Pair> pairs) {
  Grid table;
  for (const Pair& pair : pairs) {
    if (!pair.gpu_ratio) continue;
    const GpuTimes &before = *pair.before->program->gpu_times,
                   &after = *pair.after->program->gpu_times;
    const auto add_row = [&](const std::string& kernel, const Interval& old, const Interval& now) {
      const Interval change = ratio_of(old, now, before.runs > 1 && after.runs > 1);
      table.row();
      table.cell("Case", markdown::text(comparison.name_of(pair)));
      table.cell("Kernel", kernel);
      table.figure("Old", format_time(old, before.runs));
      table.figure("New", format_time(now, after.runs));
      table.figure("New ÷ old", fmt::format("{:.3f}", change.estimate));
      table.figure("95% interval", fmt::format("{:.3f} to {:.3f}", change.low, change.high));
    };
    add_row("All kernels", before.total, after.total);
    for (const KernelTime& kernel : after.kernels) {
      const KernelTime* old = find_named(before.kernels, kernel.name);
      if (old != nullptr && old->seconds.estimate > 0 && after.kernels.size() > 1)
        add_row(markdown::code(kernel.name), old->seconds, kernel.seconds);
    }
  }
  return table.render();
}

std::string counter_changes_table(const Comparison& comparison, std::span<const Pair> pairs) {
  Grid table;
  for (const Pair& pair : pairs) {
    if (pair.before == nullptr || pair.after == nullptr || !pair.before->counters ||
        !pair.after->counters)
      continue;
    const Strings changes = describe_changes(*pair.before->counters, *pair.after->counters);
    if (changes.empty()) continue;
    table.row();
    table.cell("Case", markdown::text(comparison.name_of(pair)));
    table.cell("What changed in its longest kernel", join(changes, "; "));
  }
  return table.render();
}

std::string_view headline(const Comparison& comparison) {
  switch (comparison.conclusion()) {
    case Conclusion::regression: return "❌ **A regression**";
    case Conclusion::no_regression: return "✅ **No regression was found**";
    case Conclusion::incomplete:
      return comparison.compared_all() ? "➖ **A regression cannot be ruled out**"
                                       : "➖ **Not all was compared**";
    case Conclusion::nothing_compared: break;
  }
  return "➖ **Nothing was compared**";
}

std::string describe(std::string_view side, const Run& run) {
  Strings parts{run.title, run.started,
                run.machine.gpu.empty() ? "without a GPU" : "on " + run.machine.gpu};
  for (const Experiment& experiment : run.experiments) {
    const BuildInfo& build = experiment.subject.build;
    if (!build.commit.empty())
      add_once(parts, "commit " + build.commit.substr(0, 12) + (build.edited ? " with edits" : ""));
  }
  return fmt::format("**{}**: {}", side, markdown::text(join(parts, ", ")));
}

}  // namespace

Files render_comparison(const Comparison& comparison) {
  const Run &before = comparison.before->run, &after = comparison.after->run;
  const std::vector<Pair> pairs = in_order(comparison.pairs);
  const std::size_t changed = pairs.size() - comparison.count(Change::same);
  const auto shown =
      std::span(pairs).first(std::min({pairs.size(), changed + most_same, most_rows}));

  Document document;
  document.add("# Comparison: " + markdown::text(after.title));
  document.add(fmt::format("{}: {}.", headline(comparison), comparison.summary()));
  for (const std::string& warning : concat(comparison.doubts, comparison.warnings))
    document.add("⚠ " + markdown::text(warning));
  document.add(markdown::bullets({describe("Old", before), describe("New", after)}));
  if (const BarChart chart = change_chart(comparison, pairs); !chart.bars.empty())
    document.add_chart(chart);
  if (const std::string kernels = kernel_pairs_table(comparison, shown); !kernels.empty()) {
    document.add("## The GPU's time", kernels);
    document.add("## The whole runs");
  }
  document.add(pairs_table(comparison, shown));
  if (shown.size() < pairs.size())
    document.add(fmt::format(
        "{} more {}.", count_of(pairs.size() - shown.size(), "row"),
        shown.size() < changed ? "are left out; see `comparison.json`" : "stayed the same"));
  document.add("## What the counters show", counter_changes_table(comparison, shown));
  document.add(
      "## Method",
      fmt::format("A case is *slower* or *faster* if its whole interval lies beyond the threshold "
                  "of {}, and the times differ by more than the timer resolves. "
                  "It is the *same* if its whole interval lies within the threshold. Otherwise it "
                  "is *unclear*: a finer `precision` or more `repeats` may settle it.",
                  format_quantity(comparison.threshold, Unit::percent)));
  Files files = document.finish();
  files["comparison.json"] = format_comparison(file_of(comparison, pairs));
  return files;
}

}  // namespace culab
