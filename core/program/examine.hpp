// Takes one program, in one case, through all its runs to a result.
#pragma once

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
};

/// May throw Interrupted.
Result examine_program(const ProgramTask& task);

}  // namespace culab
