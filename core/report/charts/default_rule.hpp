// Chooses the charts of an experiment whose config names none.
#pragma once

#include "analyse/view.hpp"

namespace culab {

constexpr std::size_t most_panels = 6;
constexpr std::size_t most_cells = 40;  // Along one side of a heat map.

/// Lines along a numeric sweep, a heat map where lines would be too many, or else bars.
std::vector<ChartSpec> choose_charts(const View& view);

/// The one that says most about these results.
std::string leading_metric(const View& view);

}  // namespace culab
