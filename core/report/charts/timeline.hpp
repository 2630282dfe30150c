// Draws a program's timeline, with a lane for each thread and stream.
#pragma once

#include "model/run.hpp"

namespace culab {

struct TimelineChart {
  std::string title;
  const Timeline& timeline;
};

std::string draw(const TimelineChart& chart);

}  // namespace culab
