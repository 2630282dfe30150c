// One program in one case: all that is needed to run it.
#pragma once

#include <cmath>

#include "model/plan.hpp"
#include "model/protocol.hpp"

namespace culab {

struct ProgramTask {
  const Step& step;
  const Params& params;
  const std::string& variant;
  const Strings& environment;  // Chooses the card.
  const Probe& gpu;            // That card, or why there is none.
  bool for_profiler = false;   // It runs once, for as long as it takes.

  /// Told what culab is doing while the program's own output does not show it.
  std::function<void(const std::string&)> show = [](const std::string& /*activity*/) {};

  /// In seconds, for a real run.
  [[nodiscard]] double time_limit() const {
    return for_profiler || step.experiment.timeout == 0 ? INFINITY : step.experiment.timeout;
  }
};

}  // namespace culab
