// The unit of work that the runner hands to a lane.
#pragma once

#include "model/plan.hpp"
#include "model/protocol.hpp"

namespace culab {

/// Some variants of one case of a plan.
struct Task {
  const Step* step = nullptr;
  std::size_t case_index = 0;
  Job job;
};

}  // namespace culab
