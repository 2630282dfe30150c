// Chooses the charts of an experiment whose config names none.

#include <algorithm>

#include "analyse/peaks.hpp"
#include "report/charts/chart.hpp"
#include "report/charts/data.hpp"

namespace culab {
namespace {

constexpr double least_points = 2.5;  // Of a line, on average.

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
  if (is_program(view.experiment.subject)) {
    Strings metrics = names_in(view.experiment.subject.metrics);
    metrics.emplace_back(any_has(view, metric::kernel_time) ? metric::kernel_time : metric::time);
    return metrics;
  }
  if (any_has(view, metric::time)) {
    if (is_about_arithmetic(view)) return {metric::flops, metric::time};
    for (const char* rate : {metric::bandwidth, metric::flops}) {
      if (any_has(view, rate)) return {rate, metric::time};
    }
    return {metric::time};
  }
  Strings metrics = names_in(view.experiment.subject.metrics);
  std::erase_if(metrics, [&](const std::string& metric) {
    return std::ranges::all_of(view.rows, [&](const Result& result) {
      return metric_of(result, metric) == metric_of(view.rows[0], metric);
    });
  });
  return metrics;
}

/// Rates, if the bars would stand for different amounts of work.
Strings choose_bar_metrics(const View& view) {
  if (is_program(view.experiment.subject)) return choose_metrics(view);
  if (is_about_arithmetic(view)) return {metric::flops};
  const Marks rated = marks_of(view, metric::bandwidth, false);
  const auto other_work = [&](const Mark& mark) {
    return mark.row->work.bytes != rated[0].row->work.bytes;
  };
  return {std::ranges::any_of(rated, other_work) ? metric::bandwidth : metric::time};
}

/// Whether the parameters that go with x, as in `cases`, rise or fall steadily with it. If not, the
/// cases are unrelated shapes, and a line through them would mean nothing.
bool are_steady(const Marks& marks, const std::string& x, const Strings& companions) {
  return std::ranges::all_of(companions, [&](const std::string& name) {
    std::map<Value, Value> by_x;
    for (const Mark& mark : marks) by_x[mark.at(x)] = mark.at(name);
    const auto value = [](const auto& entry) { return entry.second; };
    return numeric_value(by_x.begin()->second) &&
           (std::ranges::is_sorted(by_x, std::less{}, value) ||
            std::ranges::is_sorted(by_x, std::greater{}, value));
  });
}

bool gives_lines(const View& view, const Marks& marks, const std::string& x) {
  const Strings free = free_dimensions(view, marks, {x});
  if (count_groups(marks, {label_dimension}) > 1 && !has(view.varying, label_dimension) &&
      !has(free, label_dimension))
    return false;
  Strings companions = view.varying;
  std::erase_if(companions, [&](const std::string& name) {
    return name == x || count_groups(marks, {x, name}) > count_groups(marks, {x});
  });
  const auto lines = static_cast<double>(count_groups(marks, free));
  return static_cast<double>(marks.size()) >= least_points * lines &&
         are_steady(marks, x, companions);
}

/// The numeric parameter with the most values, of those along which lines can be drawn.
std::string choose_x(const View& view) {
  Marks marks;
  for (const Result& row : view.rows) marks.push_back({&row});
  std::string best;
  std::size_t most = 2;
  for (const std::string& name : view.varying) {
    const std::size_t values = count_groups(marks, {name});
    if (values > most && numeric_value(marks[0].at(name)) && gives_lines(view, marks, name))
      std::tie(best, most) = std::pair(name, values);
  }
  return best;
}

ChartSpec along(const View& view, const std::string& x, const std::string& metric) {
  const Marks marks = marks_of(view, metric, false);
  ChartSpec chart{.x = x, .metric = metric};
  for (const std::string& dimension : free_dimensions(view, marks, {x})) {
    const bool fits = count_groups(marks, concat(chart.lines, {dimension})) <= most_lines;
    const bool is_param = has(view.varying, dimension) || dimension == label_dimension;
    (fits || !is_param ? chart.lines : chart.panels).push_back(dimension);
  }
  if (count_groups(marks, chart.panels) <= most_panels) return chart;

  const std::string y = std::ranges::max(
      chart.panels, {}, [&](const std::string& name) { return count_groups(marks, {name}); });
  const bool fits = std::max(count_groups(marks, {x}), count_groups(marks, {y})) <= most_cells;
  return fits ? ChartSpec{.kind = ChartKind::heatmap, .x = x, .y = y, .metric = metric} : chart;
}

}  // namespace

std::string leading_metric(const View& view) {
  const Strings metrics = choose_metrics(view);
  return metrics.empty() ? metric::time : metrics[0];
}

std::vector<ChartSpec> choose_charts(const View& view) {
  const std::string x = choose_x(view);
  std::vector<ChartSpec> charts;
  for (const std::string& metric : x.empty() ? choose_bar_metrics(view) : choose_metrics(view))
    charts.push_back(x.empty() ? ChartSpec{.kind = ChartKind::bars, .metric = metric}
                               : along(view, x, metric));
  return charts;
}

}  // namespace culab
