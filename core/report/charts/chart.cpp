#include "report/charts/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "report/charts/svg.hpp"

namespace culab {
namespace {

constexpr double plot_height = 300, row_height = 28, legend_row_height = 22;
constexpr std::size_t most_markers = 40;

double widest(const auto& items, const auto& text, double most) {
  double width = 0;
  for (const auto& item : items) width = std::max(width, Svg::text_width(std::invoke(text, item)));
  return std::min(width, most);
}

std::string with_scale(const std::string& label, const Scale& scale) {
  return scale.logarithmic() ? label + (label.empty() ? "" : ", ") + "log scale" : label;
}

/// The rectangle in which data are drawn.
struct PlotArea {
  double left, right, top, bottom;

  [[nodiscard]] double x(double share) const { return left + share * (right - left); }
  [[nodiscard]] double y(double share) const { return bottom - share * (bottom - top); }
};

void draw_x_axis(Svg& svg, const PlotArea& frame, const Scale& scale, const std::string& label) {
  double free_from = 0;
  for (const auto& [value, text] : scale.ticks()) {
    const double x = frame.x(scale.place(value)), half = Svg::text_width(text) / 2;
    svg.line({x, frame.top}, {x, frame.bottom}, Svg::grid);
    if (x - half < free_from) continue;
    svg.text({x, frame.bottom + 15}, text, "middle");
    free_from = x + half + 4;
  }
  if (label.empty()) return;
  svg.text({frame.x(0.5), frame.bottom + 37}, with_scale(label, scale), "middle", Svg::ink,
           frame.right - frame.left);
}

std::vector<Point> place_points(const PlotArea& frame, const Scale& x, const Scale& y,
                                const Line& line) {
  std::vector<Point> points;
  for (const auto& [across, up] : line.points) {
    if (drawable(across) && drawable(up))
      points.push_back({frame.x(x.place(across)), frame.y(y.place(up))});
  }
  std::ranges::stable_sort(points, {}, &Point::x);
  return points;
}

std::string style_of_roof(std::size_t index) {
  const auto dashes = words("none", "8 4", "2 3", "8 3 2 3");
  return fmt::format(R"(stroke-width="1.5" stroke-dasharray="{}")",
                     dashes.at(index % dashes.size()));
}

void draw_roof(Svg& svg, const std::vector<Point>& points, std::size_t index) {
  for (std::size_t i = 1; i < points.size(); ++i)
    svg.line(points[i - 1], points[i], Svg::faint_ink, style_of_roof(index));
}

void draw_line(Svg& svg, const PlotArea& frame, const Scale& x, const Scale& y,
               const LineChart& chart, const Line& line) {
  const std::vector<Point> points = place_points(frame, x, y, line);
  std::string path;
  for (const Point& point : points) path += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  svg.curve(trimmed(path), Svg::colour(line.colour));
  for (std::size_t i = 0; i < line.points.size(); i += 1 + line.points.size() / most_markers) {
    const auto [across, up] = line.points[i];
    if (!drawable(across) || !drawable(up)) continue;
    svg.marker({frame.x(x.place(across)), frame.y(y.place(up))}, line.colour,
               fmt::format("{}{} at {} = {}", line.name.empty() ? "" : line.name + ": ",
                           format_quantity(up, chart.y_unit), chart.x_label,
                           format_quantity(across, chart.x_unit)));
  }
}

}  // namespace

std::string draw(const LineChart& chart) {
  std::vector<double> xs, ys = chart.range;
  for (const auto* lines : {&chart.lines, &chart.roofs}) {
    for (const Line& line : *lines) {
      for (const auto& [x, y] : line.points) {
        xs.push_back(x);
        ys.push_back(y);
      }
    }
  }
  // The distance to a peak is the point of its chart, and a logarithmic axis would hide it.
  if (chart.reference) ys.push_back(chart.reference->value);
  if (chart.reference && chart.y_scale != Scaling::log) ys.push_back(0);
  const Scale x(xs, chart.x_unit, Scale::position, chart.x_scale),
      y(ys, chart.y_unit, Scale::amount, chart.y_scale);

  const double legend =
      std::max(widest(chart.lines, &Line::name, 230), widest(chart.roofs, &Line::name, 230));
  const PlotArea frame{Svg::margin + widest(y.ticks(), &Scale::Tick::label, 120) + 8,
                       Svg::width - Svg::margin - (legend > 0 ? legend + 48 : 24), Svg::top + 26,
                       Svg::top + 26 + plot_height};
  Svg svg(frame.bottom + 58, chart.title, chart.subtitle);
  svg.text({Svg::margin, Svg::top + 6}, with_scale(chart.y_label, y), "start", Svg::ink,
           frame.right);
  for (const auto& [value, text] : y.ticks()) {
    const double height = frame.y(y.place(value));
    svg.line({frame.left, height}, {frame.right, height}, Svg::grid);
    svg.text({frame.left - 8, height}, text, "end");
  }
  draw_x_axis(svg, frame, x, chart.x_label);
  svg.line({frame.left, frame.bottom}, {frame.right, frame.bottom}, Svg::faint_ink);

  if (chart.reference && drawable(chart.reference->value)) {
    const double height = frame.y(y.place(chart.reference->value));
    svg.line({frame.left, height}, {frame.right, height}, Svg::faint_ink,
             "stroke-dasharray=\"5 4\"");
    svg.text({frame.left + 8, height + 11}, chart.reference->name, "start");
  }
  double row = frame.top + 6;
  for (std::size_t i = 0; i < chart.roofs.size(); ++i, row += legend_row_height) {
    draw_roof(svg, place_points(frame, x, y, chart.roofs[i]), i);
    draw_roof(svg, {{frame.right + 18, row}, {frame.right + 42, row}}, i);
    svg.text({frame.right + 48, row}, chart.roofs[i].name, "start", Svg::faint_ink, legend);
  }
  for (const Line& line : chart.lines) {
    draw_line(svg, frame, x, y, chart, line);
    if (line.name.empty() || row > frame.bottom) continue;
    svg.line({frame.right + 18, row}, {frame.right + 42, row}, Svg::colour(line.colour),
             "stroke-width=\"2\"");
    svg.marker({frame.right + 30, row}, line.colour);
    svg.text({frame.right + 48, row}, line.name, "start", Svg::ink, legend);
    row += legend_row_height;
  }
  return svg.finish();
}

std::string draw(const BarChart& chart) {
  std::vector<double> values = chart.range;
  for (const Bar& bar : chart.bars) values.push_back(bar.value.estimate);
  for (const Bar& bar : chart.around_zero ? chart.bars : std::vector<Bar>{})
    values.insert(values.end(), {0, bar.value.low, bar.value.high});
  const Scale scale(values, chart.unit, chart.around_zero ? Scale::narrow : Scale::amount,
                    chart.scale);
  const auto opens_group = [&](const Bar& bar) {
    return !bar.group.empty() && (&bar == chart.bars.data() || (&bar - 1)->group != bar.group);
  };
  const auto rows = std::ssize(chart.bars) + std::ranges::count_if(chart.bars, opens_group);

  const double names = widest(chart.bars, &Bar::name, 330),
               captions = widest(chart.bars, &Bar::caption, 200);
  const PlotArea frame{Svg::margin + names + 10, Svg::width - Svg::margin - captions - 8, Svg::top,
                       Svg::top + row_height * static_cast<double>(rows) + 8};
  Svg svg(frame.bottom + 38, chart.title, with_scale(chart.subtitle, scale));
  draw_x_axis(svg, frame, scale, "");

  const double origin = frame.x(scale.place(0));
  double middle = frame.top + 4 + row_height / 2;
  for (const Bar& bar : chart.bars) {
    if (opens_group(bar)) {
      svg.text({origin + 8, middle + 4}, bar.group, "start", Svg::ink,
               Svg::width - Svg::margin - origin);
      middle += row_height;
    }
    const auto at = [&](double value) {
      return drawable(value) ? frame.x(scale.place(value)) : origin;
    };
    const double end = at(bar.value.estimate), low = at(bar.value.low), high = at(bar.value.high);
    svg.text({frame.left - 10, middle}, bar.name, "end",
             bar.group.empty() ? Svg::ink : Svg::faint_ink, names);
    svg.box({std::min(origin, end), middle - 9}, {std::max(origin, end) + 1, middle + 9},
            Svg::colour(bar.colour), bar.name + ": " + bar.caption);
    if (high - low > 3) svg.line({low, middle}, {high, middle}, Svg::ink, "stroke-width=\"1.5\"");
    svg.text({std::max({origin, end, high}) + 8, middle}, bar.caption, "start", Svg::ink, captions);
    middle += row_height;
  }
  svg.line({origin, frame.top}, {origin, frame.bottom}, Svg::faint_ink);
  return svg.finish();
}

}  // namespace culab
