// Chooses the charts of an experiment: lines along a numeric sweep, or else bars.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/findings.hpp"
#include "analyse/peaks.hpp"
#include "report/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_bars = 40, most_charts = 6;
constexpr const char* kernel_time = "culab.kernel_time";

/// The index of the numeric parameter with the most values, if it has at least three.
std::optional<std::size_t> choose_x(const View& view) {
  std::optional<std::size_t> best;
  std::size_t most = 2;
  for (std::size_t i = 0; i < view.experiment.plugin.params.size(); ++i) {
    std::set<double> values;
    for (const Result& result : view.rows) {
      if (const auto value = numeric_value(result.params[i].value)) values.insert(*value);
    }
    if (values.size() > most) std::tie(best, most) = std::pair(i, values.size());
  }
  return best;
}

bool any_has(const View& view, const std::string& metric) {
  return std::ranges::any_of(view.rows,
                             [&](const Result& result) { return result.metrics.contains(metric); });
}

/// By its last row that has a time: in a sweep, the largest as a rule.
bool is_about_arithmetic(const View& view) {
  const auto last = std::find_if(view.rows.rbegin(), view.rows.rend(),
                                 [](const Result& result) { return result.seconds; });
  return last != view.rows.rend() && is_mostly_arithmetic(last->work);
}

/// Rates and time if there are any, or else the plugin's own metrics that vary.
Strings choose_metrics(const View& view) {
  if (view.experiment.plugin.program) {
    Strings metrics = names_in(view.experiment.plugin.metrics);
    metrics.emplace_back(any_has(view, kernel_time) ? kernel_time : "time");
    return metrics;
  }
  if (any_has(view, "time")) {
    if (is_about_arithmetic(view)) return {"flops", "time"};
    for (const char* rate : {"bandwidth", "flops"}) {
      if (any_has(view, rate)) return {rate, "time"};
    }
    return {"time"};
  }
  Strings metrics = names_in(view.experiment.plugin.metrics);
  std::erase_if(metrics, [&](const std::string& metric) {
    return std::ranges::all_of(view.rows, [&](const Result& result) {
      return metric_of(result, metric) == metric_of(view.rows[0], metric);
    });
  });
  return metrics;
}

std::string title_of(const std::string& metric) {
  static const std::map<std::string, std::string> titles{{"time", "Time"},
                                                         {"bandwidth", "Bandwidth"},
                                                         {"flops", "Arithmetic"},
                                                         {kernel_time, "Kernel time"}};
  return titles.contains(metric) ? titles.at(metric) : metric;
}

std::string subtitle(const View& view, const std::string& metric) {
  Strings parts{view.experiment.name,
                metric == "time" || metric == kernel_time    ? "lower is better"
                : metric == "bandwidth" || metric == "flops" ? "higher is better"
                                                             : "",
                view.gpus.size() == 1 ? view.gpus[0] : ""};
  std::erase(parts, "");
  return join(parts, " · ");
}

std::size_t variant_index(const View& view, const Result& result) {
  return std::ranges::find(view.experiment.variants, result.variant) -
         view.experiment.variants.begin();
}

/// Lines by the label of their chart. With `apart`, the other parameters choose the chart and not
/// the line.
std::vector<std::pair<std::string, std::vector<Line>>> group_lines(const View& view, std::size_t x,
                                                                   const std::string& metric,
                                                                   bool apart) {
  const PluginInfo& plugin = view.experiment.plugin;
  Strings others = view.varying;
  std::erase(others, plugin.params[x].name);

  std::vector<std::pair<std::string, std::vector<Line>>> charts;
  for (const Result& result : view.rows) {
    const auto value = metric_of(result, metric), across = numeric_value(result.params[x].value);
    if (!value || !across) continue;
    const std::string rest = describe_params(plugin, result.params, others);
    Strings name{view.experiment.variants.size() > 1 || (rest.empty() && view.gpus.size() == 1)
                     ? result.variant
                     : "",
                 apart ? "" : rest, view.gpus.size() > 1 ? result.gpu : ""};
    std::erase(name, "");

    auto chart =
        std::ranges::find(charts, apart ? rest : "", [](const auto& known) { return known.first; });
    if (chart == charts.end() && charts.size() == most_charts) continue;
    auto& lines = chart != charts.end()
                      ? chart->second
                      : charts.emplace_back(apart ? rest : "", std::vector<Line>{}).second;
    Line* line = find_named(lines, join(name, ", "));
    if (line == nullptr && lines.size() > 2 * most_lines) continue;
    const bool by_variant =
        name == Strings{result.variant} && view.experiment.variants.size() <= most_lines;
    if (line == nullptr)
      line = &lines.emplace_back(
          Line{join(name, ", "), {}, by_variant ? variant_index(view, result) : lines.size()});
    line->points.emplace_back(*across, *value);
  }
  return charts;
}

/// The memory's, if that limits some row; for arithmetic, the highest that a row could reach.
std::optional<Reference> find_peak(const Run& run, const View& view, const std::string& metric) {
  std::optional<Reference> highest;
  for (const Result& result : view.gpus.size() == 1 ? view.rows : Rows{}) {
    const Card* card = card_of(run, result);
    if (card == nullptr) continue;
    if (metric == "bandwidth" && result.cause == Cause::memory && card->peak_bandwidth > 0)
      return Reference{
          "memory's peak, " + format_quantity(card->peak_bandwidth, Unit::bytes_per_second),
          card->peak_bandwidth};
    const auto peak = peak_of(*card, result.work.arithmetic);
    if (metric == "flops" && peak && (!highest || *peak > highest->value))
      highest = {fmt::format("{} peak, {}", label_of(result.work.arithmetic),
                             format_quantity(*peak, Unit::flops)),
                 *peak};
  }
  return highest;
}

void add_line_charts(Document& document, const Run& run, const View& view, std::size_t x,
                     const std::string& metric) {
  auto charts = group_lines(view, x, metric, false);
  if (!charts.empty() && charts[0].second.size() > most_lines)
    charts = group_lines(view, x, metric, true);

  const ParamInfo& param = view.experiment.plugin.params[x];
  for (const auto& [detail, all_lines] : charts) {
    // Colours must not repeat within a chart, so further lines go to another.
    for (std::size_t first = 0; first < all_lines.size(); first += most_lines) {
      const auto lines =
          std::span(all_lines).subspan(first, std::min(most_lines, all_lines.size() - first));
      LineChart chart{
          title_of(metric) + " against " + param.name + (detail.empty() ? "" : ", " + detail),
          subtitle(view, metric),
          param.name,
          metric,
          param.unit,
          unit_of_metric(view.experiment.plugin, metric),
          {lines.begin(), lines.end()}};
      chart.reference = find_peak(run, view, metric);
      document.add_chart(chart);
    }
  }
}

/// Rates, if the variants of a case do different amounts of work.
Strings choose_bar_metrics(const View& view) {
  if (view.experiment.plugin.program) return choose_metrics(view);
  if (is_about_arithmetic(view)) return {"flops"};
  const auto other_work = [&](Rows rows) {
    return std::ranges::any_of(rows, [&](const Result& result) {
      return result.seconds && result.work.bytes != rows[0].work.bytes && rows[0].seconds;
    });
  };
  return {std::ranges::any_of(cases_of(view.rows), other_work) ? "bandwidth" : "time"};
}

void add_bar_chart(Document& document, const View& view, const std::string& metric) {
  BarChart chart{title_of(metric) + " of each variant", subtitle(view, metric),
                 unit_of_metric(view.experiment.plugin, metric)};
  for (const Result& result : view.rows) {
    const auto value = metric_of(result, metric);
    if (!value || !result.seconds) continue;
    const Interval& time = *result.seconds;
    const std::string label = case_label(view, result);
    Bar bar{result.variant + (label.empty() ? "" : ", " + label),
            {*value, *value, *value},
            format_quantity(*value, chart.unit),
            variant_index(view, result)};
    if (metric == "time") bar.value = time;
    if (metric == "bandwidth" || metric == "flops")
      bar.value = {*value, *value * time.estimate / time.high, *value * time.estimate / time.low};
    if (const auto speedup = metric_of(result, "speedup");
        speedup && metric == "time" && view.experiment.variants.size() > 1) {
      bar.caption += result.variant == view.experiment.baseline
                         ? " (baseline)"
                         : fmt::format(" ({})", format_quantity(*speedup, Unit::times));
    }
    if (has_finding(result, Severity::warning)) bar.caption += " ⚠";
    chart.bars.push_back(bar);
  }
  if (chart.bars.size() > 1 && chart.bars.size() <= most_bars) document.add_chart(chart);
}

}  // namespace

void add_charts(Document& document, const Run& run, const View& view) {
  const auto x = choose_x(view);
  if (x) {
    for (const std::string& metric : choose_metrics(view))
      add_line_charts(document, run, view, *x, metric);
  } else {
    for (const std::string& metric : choose_bar_metrics(view))
      add_bar_chart(document, view, metric);
  }
}

}  // namespace culab
