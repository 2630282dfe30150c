// The values that charts are drawn from, the dimensions along which they differ, and the charts
// that suit them.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// A row, or one trial of a tuned row.
struct Mark {
  const Result* row = nullptr;
  const Trial* trial = nullptr;

  [[nodiscard]] Value at(const std::string& dimension) const;
  [[nodiscard]] std::optional<double> metric(const std::string& name) const;
};

using Marks = std::vector<Mark>;

struct Group {
  std::string name;  // "cpu, rounds = 3"
  Marks marks;
};

/// The rows that have the metric; and in place of a tuned row its trials, if `trials` is set.
Marks marks_of(const View& view, const std::string& metric, bool trials);

/// Marks that agree in these dimensions, in the order in which they first appear.
std::vector<Group> group_by(const View& view, const Marks& marks, const Strings& dimensions);

std::size_t count_groups(const Marks& marks, const Strings& dimensions);

/// Those that still vary among marks that agree in `fixed`. A label stands for what it settles.
Strings free_dimensions(const View& view, const Marks& marks, const Strings& fixed);

constexpr std::size_t most_panels = 6;
constexpr std::size_t most_cells = 40;  // Along one side of a heat map.

/// Lines along a numeric sweep, a heat map where lines would be too many, or else bars.
std::vector<ChartSpec> choose_charts(const View& view);

/// The metric that says most about these results.
std::string leading_metric(const View& view);

}  // namespace culab
