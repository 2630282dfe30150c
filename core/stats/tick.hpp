// Estimates the resolution of a timer.
#pragma once

#include <vector>

namespace culab {

/// The step of a timer, from its readings of work whose lengths lie close together. It is at least
/// 32 ns, the finest that a GPU has.
double find_tick(std::vector<double> readings);

}  // namespace culab
