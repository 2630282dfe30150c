// Runs any subject under culab's detector of races in global memory.
#pragma once

#include "base/files.hpp"
#include "passes/pass.hpp"

namespace culab {

constexpr const char* races_check = "races";  // In a gap, and as the title of the job.

struct RaceLog {
  bool started = false;
  std::string problem;
  std::vector<Hazard> hazards;
  Strings watched;  // These are symbols.
  Strings fenced;   // Their threads wait for each other in a way that racecheck does not know.
  std::vector<Gap> skipped;
};

/// Paths in the log start at `folder`.
RaceLog read_race_log(std::string_view text, const os::Path& folder);

struct Raced : RaceLog {
  Attempt attempt;
  std::optional<Gap> gap;  // Unless it watched the whole job.
};

/// Without symbols, it watches every kernel that has lines. Of each, it watches the first launches,
/// and then fewer and fewer.
Raced watch_for_races(Bench& bench, Job job, const Strings& symbols, std::size_t first_launches);

Gap races_gap(std::string why);

}  // namespace culab
