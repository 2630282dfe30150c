// Draws a metric as colours, over two dimensions of a sweep.
#pragma once

#include "base/text.hpp"
#include "base/units.hpp"

namespace culab {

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

std::string draw(const Heatmap& map);

}  // namespace culab
