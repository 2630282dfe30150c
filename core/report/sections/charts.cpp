// Draws an experiment's charts, as its config or the default rule specifies them.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/peaks.hpp"
#include "report/charts/data.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

constexpr std::size_t most_bars = 40, most_asked_panels = 16;

/// Spread evenly, with the first and the last.
template <class Item>
std::vector<Item> at_most(std::size_t count, std::vector<Item> items) {
  if (items.size() <= count) return items;
  std::vector<Item> chosen;
  for (std::size_t i = 0; i < count; ++i)
    chosen.push_back(std::move(items[i * (items.size() - 1) / (count - 1)]));
  return chosen;
}

bool is_rate(const std::string& metric) {
  return metric == metric::bandwidth || metric == metric::flops;
}

/// The heading of a counter, such as "L2", is too short to stand alone.
std::string title_of(const std::string& name) {
  const BuiltInMetric* metric = find_built_in(name);
  return metric != nullptr && metric->needs != Needs::counters ? metric->heading : name;
}

/// The memory's, if that limits some row; for arithmetic, the highest that a row could reach.
std::optional<Reference> find_peak(const Run& run, const View& view, const std::string& metric) {
  std::optional<Reference> highest;
  for (const Result& result : view.gpus.size() == 1 ? view.rows : Rows{}) {
    const Card* card = card_of(run, result);
    if (card == nullptr) continue;
    if (metric == metric::bandwidth && result.cause == Cause::memory && card->peak_bandwidth > 0)
      return Reference{
          "memory's peak, " + format_quantity(card->peak_bandwidth, Unit::bytes_per_second),
          card->peak_bandwidth};
    const auto peak = peak_of(*card, result.work.arithmetic);
    if (metric == metric::flops && peak && (!highest || *peak > highest->value))
      highest = {fmt::format("{} peak, {}", label_of(result.work.arithmetic),
                             format_quantity(*peak, Unit::flops)),
                 *peak};
  }
  return highest;
}

/// Draws one specification, as one chart or several.
class Drawing {
 public:
  Drawing(Document& document, const Run& run, const View& view, ChartSpec spec)
      : document_(document), run_(run), view_(view), spec_(std::move(spec)) {
    if (spec_.metric.empty()) spec_.metric = leading_metric(view);
    const Strings named = concat(concat({spec_.x, spec_.y}, spec_.lines), spec_.panels);
    const Strings tuned = view.experiment.tune.value_or(Tune{}).over;
    of_trials_ =
        std::ranges::any_of(named, [&](const std::string& name) { return has(tuned, name); });
    marks_ = marks_of(view, spec_.metric, of_trials_);

    Strings fixed = named;
    std::erase(fixed, "");
    for (const std::string& dimension : free_dimensions(view, marks_, fixed))
      place_of(dimension, tuned).push_back(dimension);
  }

  void draw() {
    if (marks_.empty() && asked())
      return document_.add(fmt::format("A chart of {} is left out, since no row has that.",
                                       markdown::code(spec_.metric)));
    if (!marks_.empty()) {
      const auto value = [&](const Mark& mark) { return mark.metric(spec_.metric).value_or(0); };
      const auto [least, most] = std::ranges::minmax(marks_, {}, value);
      if (!of_trials_) range_ = {value(least), value(most)};
    }
    for (const Group& panel :
         choose_groups(marks_, spec_.panels, asked() ? most_asked_panels : most_panels, "slices")) {
      if (spec_.kind == ChartKind::lines) draw_lines(panel);
      if (spec_.kind == ChartKind::bars) draw_bars(panel);
      if (spec_.kind == ChartKind::heatmap) draw_heatmap(panel);
    }
    if (reaches_zero_on_log_axis())
      document_.add("An axis is linear, since a log scale cannot show its values of 0 or less.");
    if (!left_out_.empty())
      document_.add(
          fmt::format("This shows {}. `results.csv` has all, and `charts:` can choose others.",
                      listed({left_out_.begin(), left_out_.end()})));
  }

 private:
  [[nodiscard]] bool asked() const { return !view_.experiment.charts.empty(); }

  [[nodiscard]] bool reaches_zero_on_log_axis() const {
    const bool log_x = spec_.kind == ChartKind::lines && spec_.x_scale == Scaling::log;
    const bool log_y = spec_.kind != ChartKind::heatmap && spec_.y_scale == Scaling::log;
    return std::ranges::any_of(marks_, [&](const Mark& mark) {
      return (log_x && numeric_value(mark.at(spec_.x)).value_or(0) <= 0) ||
             (log_y && mark.metric(spec_.metric).value_or(0) <= 0);
    });
  }

  /// For a dimension that the specification does not name.
  Strings& place_of(const std::string& dimension, const Strings& tuned) {
    if (of_trials_ && has(tuned, dimension)) return best_of_;
    if (spec_.kind == ChartKind::heatmap) return spec_.panels;
    const bool of_case = dimension != variant_dimension;
    return spec_.kind == ChartKind::bars && spec_.x.empty() && of_case ? cases_ : spec_.lines;
  }

  void note_left_out(std::size_t shown, std::size_t all, std::string_view what) {
    if (shown < all && left_out_.size() < 3)
      left_out_.insert(fmt::format("{} of {} {}", shown, count_text(all), what));
  }

  template <class Item>
  std::vector<Item> cut(const std::vector<Item>& items, std::size_t most, std::string_view what) {
    note_left_out(most, items.size(), what);
    return at_most(most, items);
  }

  /// Groups by the dimensions. If some must go, those that differ only in their variant go
  /// together, so that what is left can be compared.
  std::vector<Group> choose_groups(const Marks& marks, const Strings& dimensions, std::size_t most,
                                   std::string_view what) {
    const std::size_t all = count_groups(marks, dimensions);
    if (all <= most) return group_by(view_, marks, dimensions);
    Strings others = dimensions;
    const bool by_variant = std::erase(others, variant_dimension) > 0;
    const std::size_t variants = by_variant ? count_groups(marks, {variant_dimension}) : 1;
    Marks kept;
    for (const Group& group :
         at_most(std::max<std::size_t>(2, most / variants), group_by(view_, marks, others)))
      kept.insert(kept.end(), group.marks.begin(), group.marks.end());
    std::vector<Group> chosen = at_most(most, group_by(view_, kept, dimensions));
    note_left_out(chosen.size(), all, what);
    return chosen;
  }

  /// Of marks that share a place, which only trials do. The fastest comes first.
  [[nodiscard]] double value_of(const Group& group) const {
    return group.marks[0].metric(spec_.metric).value_or(0);
  }

  [[nodiscard]] std::string title(const std::string& rest, const Group& panel) const {
    return (spec_.title.empty() ? title_of(spec_.metric) + rest : spec_.title) +
           (panel.name.empty() ? "" : ", " + panel.name);
  }

  [[nodiscard]] std::string subtitle() const {
    Strings parts{view_.experiment.name};
    if (const BuiltInMetric* metric = find_built_in(spec_.metric)) {
      if (metric->better == Better::lower) parts.emplace_back("lower is better");
      if (metric->better == Better::higher) parts.emplace_back("higher is better");
    }
    if (!best_of_.empty()) parts.push_back("at the best " + listed(best_of_));
    if (view_.gpus.size() == 1 && !view_.gpus[0].empty()) parts.push_back(view_.gpus[0]);
    return join(parts, " · ");
  }

  [[nodiscard]] Unit unit() const { return unit_of_metric(view_.experiment.subject, spec_.metric); }

  /// A variant keeps its colour from chart to chart.
  [[nodiscard]] std::size_t colour_of(const Group& series, std::size_t place) const {
    const Strings variants = variants_by_colour(run_, view_);
    const bool by_variant = spec_.lines.empty() || spec_.lines == Strings{variant_dimension};
    if (!by_variant || variants.size() > most_lines) return place;
    return std::ranges::find(variants, series.marks[0].row->variant) - variants.begin();
  }

  void draw_lines(const Group& panel) {
    const std::vector<Group> all = choose_groups(panel.marks, spec_.lines, 2 * most_lines, "lines");
    // Colours must not repeat within a chart, so further lines go to another.
    for (std::size_t first = 0; first < all.size(); first += most_lines) {
      LineChart chart{title(" against " + spec_.x, panel),
                      subtitle(),
                      spec_.x,
                      spec_.metric,
                      unit_of_param(view_.experiment.subject, spec_.x),
                      unit()};
      if (all.size() > most_lines) chart.title += first == 0 ? " (1 of 2)" : " (2 of 2)";
      chart.range = range_;
      chart.reference = find_peak(run_, view_, spec_.metric);
      std::tie(chart.x_scale, chart.y_scale) = std::pair(spec_.x_scale, spec_.y_scale);
      for (std::size_t i = first; i < std::min(all.size(), first + most_lines); ++i) {
        const std::string name = all[i].name.empty() ? all[i].marks[0].row->variant : all[i].name;
        Line& line = chart.lines.emplace_back(Line{name, {}, colour_of(all[i], i)});
        const Marks marks =
            of_trials_ ? all[i].marks : cut(all[i].marks, most_points, "points of a line");
        for (const Group& point : group_by(view_, marks, {spec_.x}))
          line.points.emplace_back(numeric_value(point.marks[0].at(spec_.x)).value_or(0),
                                   value_of(point));
      }
      document_.add_chart(chart);
    }
  }

  [[nodiscard]] Bar bar_of(const Group& series) const {
    const Result& row = *series.marks[0].row;
    const double value = value_of(series);
    Bar bar{series.name, {value, value, value}, format_quantity(value, unit())};
    if (of_trials_ || !row.seconds) return bar;
    const Interval& time = *row.seconds;
    if (spec_.metric == metric::time) bar.value = time;
    if (is_rate(spec_.metric))
      bar.value = {value, value * time.estimate / time.high, value * time.estimate / time.low};
    const auto speedup = metric_of(row, metric::speedup);
    if (speedup && spec_.metric == metric::time && view_.experiment.variants.size() > 1) {
      const bool baseline = row.variant == view_.experiment.baseline;
      bar.caption += fmt::format(" ({})", baseline ? "baseline" : format_speedup(*speedup));
    }
    if (has_finding(row, Severity::warning)) bar.caption += " ⚠";
    return bar;
  }

  void draw_bars(const Group& panel) {
    const char* each = view_.experiment.variants.size() > 1 ? " of each variant" : " of each case";
    BarChart chart{title(spec_.x.empty() ? each : " by " + spec_.x, panel), subtitle(), unit()};
    chart.scale = spec_.y_scale;
    chart.range = range_;
    const std::vector<Group> series = group_by(view_, panel.marks, spec_.lines);
    const std::size_t most_groups = std::max<std::size_t>(2, most_bars / series.size());
    const Strings across = spec_.x.empty() ? cases_ : Strings{spec_.x};
    const std::string what = spec_.x.empty() ? "cases" : "values of " + markdown::code(spec_.x);
    for (const Group& group : cut(group_by(view_, panel.marks, across), most_groups, what)) {
      for (const Group& one :
           choose_groups(group.marks, spec_.lines, most_bars, "bars of a group")) {
        Bar bar = bar_of(one);
        bar.colour = colour_of(one, find_named(series, one.name) - series.data());
        (series.size() > 1 ? bar.group : bar.name) = group.name;
        chart.bars.push_back(bar);
      }
    }
    if (chart.bars.size() > 1 || asked()) document_.add_chart(chart);
  }

  /// In ascending order, if they are numbers.
  std::vector<Value> side_of(const Group& panel, const std::string& dimension, Strings& names) {
    std::vector<Value> values;
    for (const Group& group : group_by(view_, panel.marks, {dimension}))
      values.push_back(group.marks[0].at(dimension));
    if (numeric_value(values[0])) std::ranges::sort(values);
    values = cut(values, most_cells, "values of " + markdown::code(dimension));
    for (const Value& value : values)
      names.push_back(format_value(value, unit_of_param(view_.experiment.subject, dimension)));
    return values;
  }

  void draw_heatmap(const Group& panel) {
    Heatmap map{title(fmt::format(" over {} and {}", spec_.x, spec_.y), panel), subtitle(), spec_.x,
                spec_.y, unit()};
    const std::vector<Value> xs = side_of(panel, spec_.x, map.columns),
                             ys = side_of(panel, spec_.y, map.rows);
    for (const Group& cell : group_by(view_, panel.marks, {spec_.x, spec_.y})) {
      const std::size_t column = std::ranges::find(xs, cell.marks[0].at(spec_.x)) - xs.begin();
      const std::size_t row = std::ranges::find(ys, cell.marks[0].at(spec_.y)) - ys.begin();
      if (column < xs.size() && row < ys.size()) map.cells.push_back({column, row, value_of(cell)});
    }
    map.range = range_;
    document_.add_chart(map);
  }

  static constexpr std::size_t most_points = 1000;

  Document& document_;
  const Run& run_;
  const View& view_;
  ChartSpec spec_;
  bool of_trials_ = false;
  Marks marks_;
  std::vector<double> range_;  // So that all its charts have one scale.
  Strings cases_;              // Dimensions that tell groups of bars apart, where no x does.
  Strings best_of_;            // Tuned parameters that are not drawn.
  std::set<std::string> left_out_;
};

}  // namespace

Strings variants_by_colour(const Run& run, const View& view) {
  Strings all;
  for (const Experiment& experiment : run.experiments) {
    if (experiment.subject.name != view.experiment.subject.name) continue;
    for (const std::string& variant : experiment.variants) add_once(all, variant);
  }
  return all.size() <= most_lines ? all : view.experiment.variants;
}

void add_charts(Document& document, const Run& run, const View& view) {
  const std::size_t before = document.chart_count();
  const std::vector<ChartSpec>& asked = view.experiment.charts;
  for (const ChartSpec& spec : asked.empty() ? choose_charts(view) : asked)
    Drawing(document, run, view, spec).draw();
  const auto failed = std::ranges::count_if(view.rows, is_failure, &Result::status);
  if (failed > 0 && document.chart_count() > before)
    document.add(fmt::format("Not drawn: {} that failed.", count_of(failed, "row")));
}

}  // namespace culab
