// From a kernel's counters to why it is slow. docs/explain.md gives the rules.
#pragma once

#include "model/run.hpp"

namespace culab {

// Of a unit's peak. From the first it is one of a kernel's limits, and from the second the only
// one.
constexpr double limiting = 0.6, saturated = 0.8;

// Remedies that are also given without counters.
constexpr const char* spread_the_work =
    "Spread the work over several blocks for each multiprocessor.";
constexpr const char* build_optimised =
    "Build with -O3 and without -G. -lineinfo gives lines and costs nothing.";

struct Explanation {
  Cause cause = Cause::unknown;
  std::string limit;     // A few words with a figure, for a table.
  std::string sentence;  // With the figure and what is normal. It starts with the kernel's name.
  std::string remedy;
  double gain = 0;   // The most that the remedy can speed the kernel up by. 0 if nothing is wasted.
  SourceLine place;  // If its instructions tell.
};

using Explanations = std::vector<Explanation>;

/// Each kind of waste, with the largest gain first. Without any, the unit that is busy, or else
/// latency. So there is at least one.
Explanations explain_profile(const Profile& profile, const Card& card);

/// For a kernel that was built with -G. All else that its counters show would change without that.
Explanation explain_debug_build(const Profile& profile);

/// Says how far the gain can go. Empty if it has none.
std::string describe_gain(const Explanation& explanation);

/// In Hz, while its counters were read; 0 if unknown.
double clock_of(const Counters& counters, const Card& card);

std::string describe_small_grid(const Kernel& kernel, const Card& card);

/// The kind of finding that stands for a cause, if one does. It has the same name.
std::optional<FindingKind> finding_for(Cause cause);

/// "global memory", from CUPTI's "long_scoreboard". Empty if warps were not waiting.
std::string_view waited_for(std::string_view stall);

/// "1,980 MHz".
std::string clock_text(double hertz);

/// "77%".
std::string percent_text(double share);

}  // namespace culab
