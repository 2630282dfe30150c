// Joins the shards of one run, or whole runs of one config from different cards.
#pragma once

#include "model/run.hpp"

namespace culab {

struct Part {
  std::string source;  // For messages.
  Run run;
};

struct Merged {
  Run run;
  std::vector<std::size_t> missing;  // Shards that are absent or did not finish.
};

/// Throws UsageError if the parts do not belong together.
Merged merge(std::vector<Part> parts);

/// "1-3,7", as people and sbatch read it.
std::string format_ranges(const std::vector<std::size_t>& ascending);

}  // namespace culab
