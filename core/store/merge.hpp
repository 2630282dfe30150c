// Joins the shards of one run, or whole runs of one config from different cards.
#pragma once

#include "model/run.hpp"

namespace culab {

struct Part {
  std::string source;  // For messages.
  Run run;
};

/// Throws UsageError if the parts do not belong together.
Run merge(std::vector<Part> parts);

}  // namespace culab
