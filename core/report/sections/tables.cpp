// The tables that carry an experiment's figures.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/causes.hpp"
#include "analyse/limits.hpp"
#include "analyse/peaks.hpp"
#include "report/sections/sections.hpp"
#include "stats/estimate.hpp"

namespace culab {
namespace {

std::string plus_or_minus(const Interval& interval) {
  const double percent = 100 * relative_error(interval);
  return percent < 0.095 ? " ± 0.1%" : fmt::format(" ± {:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

std::string status_text(const Result& result) {
  if (result.status == Status::ok) {
    Strings words{result.verified ? "verified" : "unverified"};
    if (result.output_checked && !result.verified) words.clear();  // Its warning says why.
    if (result.reference) words = {"reference"};
    if (result.program) words = {"ok"};
    if (has_finding(result, Severity::warning)) words.emplace_back("⚠");
    for (const Finding& finding : result.findings) {
      const std::string kind(name_of(finding.kind));
      if (finding.severity == Severity::warning && !has(words, kind)) words.push_back(kind);
    }
    return join(words, " ");
  }
  if (result.status == Status::skipped) return "skipped";
  return fmt::format("**{}**{}", name_of(result.status), result.expected ? ", as expected" : "");
}

void add_case_cells(Grid& table, const View& view, const Result& result) {
  table.cell("Case", markdown::text(result.label));
  for (const Param& param : result.params) {
    if (has(view.varying, param.name)) add_param_cell(table, view, param);
  }
  table.cell("Variant", markdown::code(result.variant) + (result.tuned.empty() ? "" : ", tuned"));
}

std::string speedup_text(const View& view, const Result* baseline, const Result& result) {
  const auto speedup = speedup_over(baseline, result);
  if (!speedup || view.experiment.variants.size() == 1) return "";
  if (baseline == &result) return "baseline";
  const auto has_spread = [](const Result& row) { return row.timing && row.timing->samples > 1; };
  return format_speedup(speedup->estimate) +
         (has_spread(*baseline) && has_spread(result) ? plus_or_minus(*speedup) : "");
}

void add_figure_cells(Grid& table, const View& view, const Result& result, const Result* baseline) {
  const auto figure = [&](const std::string& name) {
    const auto value = metric_of(result, name);
    return value ? format_quantity(*value, unit_of_metric(view.experiment.subject, name)) : "";
  };
  table.figure("Kernel speed-up", figure(metric::kernel_speedup));
  table.figure(result.program ? "Process time" : "Time", format_time(result));
  table.figure(result.program ? "Process speed-up" : "Speed-up",
               speedup_text(view, baseline, result));
  table.figure("Host time per call", figure(metric::host_time));
  table.figure("Bandwidth", is_mostly_arithmetic(result.work) ? "" : figure(metric::bandwidth));
  table.figure("Throughput", figure(metric::flops));
  for (const auto& [heading, name] :
       {std::pair{"Kernel time", metric::kernel_time}, {"Copy time", metric::copy_time}})
    table.figure(heading, metric_of(result, name) > 0 ? figure(name) : "");
  for (const MetricInfo& metric : view.experiment.subject.metrics)
    table.cell("metric " + metric.name, markdown::text(metric.name), figure(metric.name),
               Grid::right);
}

/// Of the buffer that came nearest to its tolerance.
void add_error_cells(Grid& table, const Result& result) {
  const Check worst =
      result.checks.empty() ? Check{} : std::ranges::max(result.checks, {}, [](const Check& check) {
        return std::tuple(check.largest_share, check.relative, check.absolute);
      });
  Strings terms;
  if (worst.absolute > 0) terms.push_back(fmt::format("{:.3g}", worst.absolute));
  if (worst.relative > 0)
    terms.push_back(fmt::format("{:.3g}% of the value", 100 * worst.relative));
  const std::string of = result.checks.size() > 1 ? " in " + markdown::code(worst.buffer) : "";
  table.figure("Largest error",
               terms.empty() ? "" : fmt::format("{:.3g}{}", worst.largest_error, of));
  table.figure("Tolerance", join(terms, " + "));
}

std::string timer_text(const Result& result) {
  if (!result.timing) return "";
  const std::string& neighbour = result.timing->neighbour;
  return fmt::format("{}{}", name_of(result.timing->timer),
                     neighbour.empty() ? "" : ", because of " + markdown::code(neighbour));
}

/// Of the longest kernel, from its shape.
void add_kernel_cells(Grid& table, const Result& result, const Card* card) {
  const Kernel kernel = longest_kernel(result).value_or(Kernel{});
  const auto occupancy = card != nullptr ? occupancy_of(kernel, *card) : std::nullopt;
  table.figure("Theoretical occupancy", occupancy ? percent_text(occupancy->share) : "");
  table.figure("Local memory",
               kernel.local_bytes > 0 ? format_quantity(kernel.local_bytes, Unit::bytes) : "");
}

struct TableLine {
  const Result *result, *baseline;
};

/// If there are too many, the failures come first, and those that no expectation asked for before
/// all.
std::vector<TableLine> choose_lines(const View& view, std::size_t& left_out) {
  std::vector<TableLine> lines;
  for (const Rows one_case : cases_of(view.rows)) {
    for (const Result& result : one_case) {
      // In a sweep they would bury the figures. They are listed below the table.
      if (result.status == Status::skipped && view.experiment.cases > 1) continue;
      lines.push_back({&result, baseline_in(view.experiment, one_case)});
    }
  }
  if (lines.size() <= most_table_rows) return lines;
  std::ranges::stable_sort(lines, {}, [](const TableLine& line) {
    return std::pair(!is_failure(line.result->status), line.result->expected);
  });
  left_out = lines.size() - most_table_rows;
  lines.resize(most_table_rows);
  return lines;
}

std::string results_table(const View& view, const std::vector<TableLine>& lines) {
  Grid table;
  for (const auto& [result, baseline] : lines) {
    table.row();
    add_case_cells(table, view, *result);
    table.cell("Card", view.gpus.size() > 1 ? markdown::text(result->gpu) : "");
    add_figure_cells(table, view, *result, baseline);
    table.cell("Limited by", markdown::text(result->limit));
    table.cell("Status", status_text(*result));
  }
  return table.render();
}

/// The columns that do not answer the question. Empty if none has anything in it.
std::string further_table(const Run& run, const View& view, const std::vector<TableLine>& lines) {
  const bool timer_changed = std::ranges::any_of(lines, [&](const TableLine& line) {
    const std::optional<Timing>& timing = line.result->timing;
    // Solutions that are kept apart choose their timers alone.
    const bool unlike_baseline = view.experiment.subject.kind == "problem" && timing &&
                                 line.baseline != nullptr && line.baseline->timing &&
                                 line.baseline->timing->timer != timing->timer;
    return unlike_baseline || (timing && !timing->neighbour.empty());
  });
  Grid table;
  bool has_figures = false;
  for (const auto& [result, baseline] : lines) {
    table.row();
    add_case_cells(table, view, *result);
    table.cell("Card", view.gpus.size() > 1 ? markdown::text(result->gpu) : "");
    const std::size_t names = table.columns_in_use();
    add_error_cells(table, *result);
    table.cell("Timer", timer_changed ? timer_text(*result) : "");
    add_kernel_cells(table, *result, card_of(run, *result));
    has_figures |= table.columns_in_use() > names;
  }
  return has_figures ? table.render() : "";
}

/// A column for each card, if any case ran on more than one.
std::string cards_table(const View& view) {
  std::map<std::pair<std::size_t, std::size_t>, Picked> lines;
  const Strings& variants = view.experiment.variants;
  for (const Result& result : view.rows)
    lines[{result.case_index, std::ranges::find(variants, result.variant) - variants.begin()}]
        .push_back(&result);
  if (lines.size() == view.rows.size()) return "";

  Grid table;
  for (const auto& [key, results] : lines) {
    table.row();
    add_case_cells(table, view, *results[0]);
    for (const Result* result : results) {
      table.cell("card " + result->gpu, markdown::text(result->gpu),
                 result->seconds ? format_time(*result) : status_text(*result), Grid::right);
    }
  }
  return table.render();
}

/// A default of 0 stands for "none" or "automatic" as a rule.
bool is_left_unset(const ParamInfo& param, const Params& params) {
  const Value zero = std::int64_t{0};
  return includes(params, {{param.name, ""}}) ||
         (param.value == zero && includes(params, {{param.name, zero}}));
}

std::string fixed_params(const View& view) {
  if (view.rows.empty()) return "";
  const Strings tuned = view.experiment.tune.value_or(Tune{}).over;
  Strings fixed = names_in(view.experiment.subject.params), untuned = tuned;
  std::erase_if(fixed, [&](const std::string& name) {
    return has(view.varying, name) || has(tuned, name) ||
           is_left_unset(*find_named(view.experiment.subject.params, name), view.rows[0].params);
  });
  std::erase_if(untuned, [&](const std::string& name) { return has(view.varying, name); });
  const auto describe = [&](const Strings& names) {
    return markdown::text(describe_params(view.experiment.subject, view.rows[0].params, names));
  };
  Strings parts;
  if (!fixed.empty()) parts.push_back(describe(fixed));
  if (!untuned.empty()) parts.push_back(describe(untuned) + " unless tuned");
  return parts.empty() ? "" : fmt::format("With {}:", join(parts, ", and "));
}

/// Why two figures in the table may seem to disagree.
std::string explain_columns(const View& view) {
  if (std::ranges::any_of(
          view.rows, [](const Result& row) { return metric_of(row, metric::kernel_time) > 0; }))
    return "The process time includes starting CUDA, which varies by tenths of a second. The "
           "kernel time is the sum over all launches.";
  if (std::ranges::all_of(view.rows, [](const Result& row) { return row.profiles.empty(); }))
    return "";
  return "Percentages under *Limited by* are from hardware counters, at the clock at which the "
         "kernel ran. Rates are the nominal bytes or operations divided by the time, so the two "
         "can differ.";
}

}  // namespace

void add_param_cell(Grid& table, const View& view, const Param& param) {
  const Unit unit = unit_of_param(view.experiment.subject, param.name);
  table.cell("param " + param.name, markdown::text(param.name),
             markdown::text(format_value(param.value, unit)),
             numeric_value(param.value) ? Grid::right : Grid::left);
}

std::string count_text(std::size_t count) {
  return format_whole(static_cast<std::int64_t>(count));
}

std::string format_time(const Interval& seconds) {
  return format_quantity(seconds.estimate, Unit::seconds) + plus_or_minus(seconds);
}

std::string format_time(const Interval& seconds, std::size_t samples) {
  return samples > 1 ? format_time(seconds) : format_quantity(seconds.estimate, Unit::seconds);
}

std::string format_time(const Result& result) {
  return result.seconds && result.timing ? format_time(*result.seconds, result.timing->samples)
                                         : "";
}

std::string row_label(const View& view, const Result& result) {
  const std::string label = case_label(view, result);
  return markdown::code(result.variant) + (label.empty() ? "" : " with " + markdown::text(label));
}

void add_tables(Document& document, const Run& run, const View& view) {
  std::size_t left_out = 0;
  const std::vector<TableLine> lines = choose_lines(view, left_out);
  document.add(fixed_params(view));
  if (view.rows.size() <= most_table_rows) document.add(cards_table(view));
  document.add(results_table(view, lines));
  document.add(explain_columns(view));
  document.add(markdown::fold(further_table(run, view, lines)));
  if (left_out > 0)
    document.add(fmt::format("Failures come first. {} more are in `results.csv`.",
                             count_of(left_out, "row")));
}

}  // namespace culab
