// The time that a program spends in each of its kernels, from the traces of its runs.
#pragma once

#include <optional>
#include <vector>

#include "model/match.hpp"
#include "model/observed.hpp"

namespace culab {

/// Takes one trace for each run, or null if it has none. Gives nothing unless all are whole and
/// have kernels. The kernels are in the order of their names, and one run gives no intervals.
std::optional<GpuTimes> gpu_times_of(const std::vector<const ProgramTrace*>& traces);

}  // namespace culab
