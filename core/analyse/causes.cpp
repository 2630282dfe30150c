#include "analyse/causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyse/peaks.hpp"

namespace culab {
namespace {

constexpr double least_share_of_issue = 0.75;  // For a unit to be what the instructions are for.

struct HardwareUnit {
  Cause cause;
  double Counters::* use;
  std::string_view name, remedy;
};

constexpr HardwareUnit units[]{
    {Cause::memory, &Counters::memory, "memory bandwidth",
     "To get past that peak, move fewer bytes: fuse kernels, or use narrower types."},
    {Cause::l2, &Counters::l2, "L2 bandwidth",
     "Keep what is used again in shared memory or registers."},
    {Cause::l1, &Counters::l1, "L1 and shared memory",
     "Do more with each value that is loaded: give a thread several outputs in registers, and load "
     "16 bytes at a time."},
    {Cause::arithmetic, &Counters::fp32, "FP32 arithmetic",
     "To get past that peak, do fewer operations or use tensor cores."},
    {Cause::arithmetic, &Counters::fp64, "FP64 arithmetic",
     "Use float where it will do, and look for a constant such as 0.5 that should be 0.5F."},
    {Cause::arithmetic, &Counters::tensor, "tensor cores",
     "To get past that peak, do fewer operations or use narrower types."},
    {Cause::arithmetic, &Counters::integer, "integer arithmetic",
     "Take index arithmetic out of loops, keep it in 32 bits, and divide only by constants."},
    {Cause::arithmetic, &Counters::special, "special functions",
     "Use fewer divisions, roots, exponentials and conversions."},
};

constexpr HardwareUnit issue{
    Cause::issue, &Counters::issue, "instruction issue",
    "Do the work in fewer instructions: give a thread more elements, unroll, "
    "and load 16 bytes at a time."};

struct Stall {
  std::string_view name, waited_for, remedy;
};

constexpr std::string_view more_in_flight =
    "Have more loads in flight: give each thread several elements, and load them before using any.";
constexpr std::string_view more_independent =
    "Give each thread several chains of work that do not depend on each other.";
constexpr std::string_view larger_share =
    "Give each thread more work, so that there are fewer blocks to start.";

const std::vector<Stall> stalls{
    {"long_scoreboard", "global memory", more_in_flight},
    {"lg_throttle", "the queue to global memory", "Make fewer and wider accesses."},
    {"short_scoreboard", "shared memory or a special function", more_independent},
    {"mio_throttle", "the queue to shared memory", "Make fewer and wider accesses."},
    {"barrier", "a barrier", "Do more work between barriers, or use smaller blocks."},
    {"membar", "a memory fence", "Use fewer fences."},
    {"wait", "the instruction before", more_independent},
    {"math_pipe_throttle", "an arithmetic unit", more_independent},
    {"drain", "its last stores", larger_share},
    {"imc_miss", "its arguments or constants", larger_share},
    {"no_instructions", "its own code", "Make the code smaller, or give each thread more work."},
};

const HardwareUnit& find_busiest(const Counters& counters) {
  const HardwareUnit& busiest = *std::ranges::max_element(
      units, {}, [&](const HardwareUnit& unit) { return counters.*unit.use; });
  return counters.*busiest.use >= least_share_of_issue * counters.issue ? busiest : issue;
}

Explanation explain_latency(const Profile& profile, const Card& card, const std::string& busiest) {
  const Kernel& kernel = profile.kernel;
  if (has_small_grid(kernel, card)) {
    return {Cause::small_grid, describe_small_grid(kernel, card),
            fmt::format("{} has {}, so they are at work for only {} of the time.", kernel.name,
                        describe_small_grid(kernel, card), percent_text(profile.counters.active)),
            "Spread the work over several blocks for each multiprocessor."};
  }
  const std::string reached = percent_text(profile.counters.occupancy);
  const auto possible = occupancy_of(kernel, card);
  if (possible && possible->share < low_occupancy) {
    return {
        Cause::low_occupancy, fmt::format("latency, at an occupancy of {}", reached),
        fmt::format("{} is bound by latency: its {} let it fill only {} of the places for warps, "
                    "where 50% hides most waits, and {}.",
                    kernel.name, possible->limit, percent_text(possible->share), busiest),
        fmt::format("Change its {} so that more warps fit, or load the next data while working "
                    "on the last.",
                    possible->limit)};
  }
  const Stall* stall = find_named(stalls, profile.stall);
  return {
      Cause::latency,
      stall != nullptr ? fmt::format("latency (waiting for {})", stall->waited_for) : "latency",
      fmt::format(
          "{} is bound by latency: {}, where 60% or more is saturated. Its occupancy is {}{}.",
          kernel.name, busiest, reached,
          stall != nullptr ? fmt::format(", and warps mostly wait for {}", stall->waited_for) : ""),
      std::string(stall != nullptr ? stall->remedy : larger_share)};
}

}  // namespace

Explanation explain_profile(const Profile& profile, const Card& card) {
  if (const auto waste = find_waste(profile); !waste.empty()) return waste[0];
  const HardwareUnit& unit = find_busiest(profile.counters);
  const double use = profile.counters.*unit.use;
  if (use < saturated)
    return explain_latency(
        profile, card,
        fmt::format("its busiest unit, {}, is at {} of its peak", unit.name, percent_text(use)));
  return {
      unit.cause, fmt::format("{} ({} of its peak)", unit.name, percent_text(use)),
      fmt::format(
          "{} is bound by {}, at {} of its peak, where a well-tuned kernel reaches 80% or more.",
          profile.kernel.name, unit.name, percent_text(use)),
      std::string(unit.remedy)};
}

std::string describe_small_grid(const Kernel& kernel, const Card& card) {
  return fmt::format("a small grid ({} for {} multiprocessors)",
                     count_of(static_cast<std::size_t>(kernel.blocks), "block"),
                     card.multiprocessors);
}

std::optional<FindingKind> finding_for(Cause cause) {
  switch (cause) {
    case Cause::uncoalesced: return FindingKind::uncoalesced;
    case Cause::bank_conflicts: return FindingKind::bank_conflicts;
    case Cause::divergence: return FindingKind::divergence;
    case Cause::spills: return FindingKind::spills;
    case Cause::atomics: return FindingKind::atomics;
    case Cause::small_grid: return FindingKind::small_grid;
    case Cause::low_occupancy: return FindingKind::low_occupancy;
    default: return std::nullopt;
  }
}

std::string_view waited_for(std::string_view stall) {
  const Stall* known = find_named(stalls, stall);
  return known != nullptr ? known->waited_for : "";
}

std::string percent_text(double share) {
  return share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

}  // namespace culab
