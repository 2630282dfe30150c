// Reads the metrics that a config names from a program's output.
#pragma once

#include "subject/program/program.hpp"

namespace culab {

/// What a pattern last matched. The value may be NaN or infinite.
struct Figure {
  double value = 0;
  std::string problem;  // Why it has no value, as a clause.
};

using Figures = std::map<std::string, Figure>;  // By the metric's name.

/// Reads metrics from one stream, piece by piece.
class FigureReader {
 public:
  explicit FigureReader(const std::vector<OutputMetric>& metrics) : metrics_(metrics) {}

  void add(std::string_view text);
  Figures finish();

 private:
  void read_line(std::string_view line);

  const std::vector<OutputMetric>& metrics_;
  std::string unfinished_;
  Figures figures_;
};

/// Buffering hides which stream printed last, so a figure that differs between them has no value.
Figures join_streams(Figures out, const Figures& err);

}  // namespace culab
