// From a kernel's counters to why it is slow. docs/explain.md gives the rules.
#pragma once

#include "model/run.hpp"

namespace culab {

constexpr double saturated = 0.6;  // Of a unit's peak.

struct Explanation {
  Cause cause = Cause::unknown;
  std::string limit;     // A few words with a figure, for a table.
  std::string sentence;  // With the figure and what is normal. It starts with the kernel's name.
  std::string remedy;
};

/// The worst first.
std::vector<Explanation> find_waste(const Profile& profile);

/// The worst waste or else the unit that is saturated, or else latency.
Explanation explain_profile(const Profile& profile, const Card& card);

std::string describe_small_grid(const Kernel& kernel, const Card& card);

/// The kind of finding that stands for a cause, if one does.
std::optional<FindingKind> finding_for(Cause cause);

/// "global memory", from CUPTI's "long_scoreboard". Empty if warps were not waiting.
std::string_view waited_for(std::string_view stall);

/// "77%".
std::string percent_text(double share);

}  // namespace culab
