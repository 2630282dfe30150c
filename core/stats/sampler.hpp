// The sampling loop: warm-up, turns and the stopping rule. It knows nothing of GPUs.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/run.hpp"
#include "stats/estimate.hpp"

namespace culab {

struct SampleSource {
  std::function<std::optional<double>()> sample;  // Seconds of one run; nothing if it failed.
  double tick = 0;
};

struct Sampled {
  Estimate estimate;
  std::size_t samples = 0;
  bool converged = false;
};

/// Samples the sources in turn until each is as precise as asked or has used its `max_time`.
/// Gives nothing for one that failed. `clock` gives seconds.
std::vector<std::optional<Sampled>> sample_in_turn(const std::vector<SampleSource>& sources,
                                                   const Measure& measure,
                                                   const std::function<double()>& clock);

}  // namespace culab
