// Charts as SVG, with an opaque background and colours that colour-blind readers can tell apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.hpp"
#include "report/charts/scale.hpp"

namespace culab {

constexpr std::size_t most_lines = 8;  // As many as there are colours.

struct Line {
  std::string name;
  std::vector<std::pair<double, double>> points;
  std::size_t colour = 0;
};

/// A dashed mark at a value, such as a peak.
struct Reference {
  std::string name;
  double value = 0;
};

struct LineChart {
  std::string title, subtitle, x_label, y_label;
  Unit x_unit = Unit::none, y_unit = Unit::none;
  std::vector<Line> lines;
  std::optional<Reference> reference;
  std::vector<Line> roofs;  // Bounds, which the legend tells apart by their dashes.
  Scaling x_scale = Scaling::automatic, y_scale = Scaling::automatic;
  std::vector<double> range;  // Values that the scale must hold besides, to match other charts.
};

struct Bar {
  std::string name;
  Interval value;
  std::string caption;
  std::size_t colour = 0;
  std::string group;  // A heading over it and the following bars of that group.
};

struct BarChart {
  std::string title, subtitle;
  Unit unit = Unit::none;
  std::vector<Bar> bars;
  bool around_zero = false;  // Bars go both ways, on an axis that is always linear.
  Scaling scale = Scaling::automatic;
  std::vector<double> range;  // As for lines.
};

struct Heatmap {
  struct Cell {
    std::size_t column = 0, row = 0;
    double value = 0;
  };

  std::string title, subtitle, x_label, y_label;
  Unit unit = Unit::none;
  Strings columns, rows;  // The first row is drawn lowest.
  std::vector<Cell> cells;
  std::vector<double> range;  // Values that the shades must cover besides, to match other maps.
};

struct TimelineChart {
  std::string title;
  const Timeline& timeline;
  Shares shares;  // They add up to the whole process, which may end well after its last span.
};

std::string draw(const LineChart& chart);
std::string draw(const BarChart& chart);
std::string draw(const Heatmap& map);
std::string draw(const TimelineChart& chart);

}  // namespace culab
