// Draws a metric as colours, over two dimensions of a sweep.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/charts/chart.hpp"
#include "report/charts/svg.hpp"

namespace culab {
namespace {

constexpr double tallest_row = 34, lowest_row = 16, grid_height = 340;
constexpr int key_steps = 24;
constexpr double key_width = 240;

/// One hue from pale to deep, so that it reads the same to everyone and in grey.
std::string shade(double share) {
  const auto mix = [&](double pale, double deep) {
    return std::lround(pale + share * (deep - pale));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", mix(232, 8), mix(242, 69), mix(250, 130));
}

struct Shading {
  double low = INFINITY, high = -INFINITY;

  void cover(double value) {
    if (drawable(value)) *this = {std::min(low, value), std::max(high, value)};
  }

  [[nodiscard]] bool logarithmic() const { return low > 1e-100 && high / low >= 20; }

  [[nodiscard]] double share(double value) const {
    if (high - low <= 1e-9 * std::abs(high)) return 0.5;
    return logarithmic() ? std::log(value / low) / std::log(high / low)
                         : (value - low) / (high - low);
  }
};

void draw_key(Svg& svg, Point start, const Shading& shading, Unit unit) {
  constexpr double step = key_width / key_steps;
  for (int i = 0; i < key_steps; ++i)
    svg.box({start.x + i * step, start.y - 6}, {start.x + (i + 1) * step + 2, start.y + 6},
            shade(i / (key_steps - 1.0)));
  svg.text({start.x - 8, start.y}, format_quantity(shading.low, unit), "end");
  svg.text({start.x + key_width + 10, start.y},
           format_quantity(shading.high, unit) + (shading.logarithmic() ? ", log scale" : ""),
           "start");
}

}  // namespace

std::string draw(const Heatmap& map) {
  const auto columns = static_cast<double>(map.columns.size()),
             rows = static_cast<double>(map.rows.size());
  double names = 0;
  for (const std::string& name : map.rows) names = std::clamp(Svg::text_width(name), names, 200.0);
  const double left = Svg::margin + names + 10, top = Svg::top + 22;
  const double width = (Svg::width - Svg::margin - left) / columns;
  const double height = std::clamp(grid_height / rows, lowest_row, tallest_row);
  const double bottom = top + rows * height;
  const auto corner = [&](std::size_t column, std::size_t row) {
    return Point{left + static_cast<double>(column) * width,
                 bottom - static_cast<double>(row + 1) * height};
  };

  Svg svg(bottom + 88, map.title, map.subtitle);
  svg.text({Svg::margin, Svg::top + 6}, map.y_label, "start", Svg::ink);
  svg.text({(left + Svg::width) / 2, bottom + 36}, map.x_label, "middle", Svg::ink);
  for (std::size_t row = 0; row < map.rows.size(); ++row)
    svg.text({left - 8, corner(0, row).y + height / 2}, map.rows[row], "end", Svg::faint_ink,
             names);
  double free_from = 0;
  for (std::size_t column = 0; column < map.columns.size(); ++column) {
    const double room = std::max(width - 4, 90.0), x = corner(column, 0).x + width / 2;
    const double half = std::min(room, Svg::text_width(map.columns[column])) / 2;
    if (x - half < free_from) continue;
    svg.text({x, bottom + 14}, map.columns[column], "middle", Svg::faint_ink, room);
    free_from = x + half + 4;
  }

  Shading shading;
  for (const double value : map.range) shading.cover(value);
  bool figures_fit = true;
  for (const Heatmap::Cell& cell : map.cells) {
    shading.cover(cell.value);
    figures_fit &= Svg::text_width(format_quantity(cell.value, map.unit)) < width;
  }
  for (const auto& [column, row, value] : map.cells) {
    if (!drawable(value)) continue;
    const Point at = corner(column, row);
    svg.box({at.x + 1, at.y + 1}, {at.x + width - 1, at.y + height - 1},
            shade(shading.share(value)),
            fmt::format("{} at {} = {}, {} = {}", format_quantity(value, map.unit), map.x_label,
                        map.columns.at(column), map.y_label, map.rows.at(row)));
    if (figures_fit)
      svg.text({at.x + width / 2, at.y + height / 2}, format_quantity(value, map.unit), "middle",
               shading.share(value) > 0.55 ? "#ffffff" : Svg::ink);
  }
  if (shading.low <= shading.high)
    draw_key(svg, {(Svg::width - key_width) / 2, bottom + 64}, shading, map.unit);
  return svg.finish();
}

}  // namespace culab
