// Loads that could be wider, or fewer.

#include <fmt/format.h>

#include <algorithm>

#include "analyse/waste.hpp"

namespace culab {

std::optional<Explanation> find_narrow_loads(const Profile& profile) {
  constexpr double least_memory_use = 0.15, most_memory_use = 0.7, most_reuse = 1.5, sector = 32;
  const Counters& counters = profile.counters;
  const auto loads_in = [](const HotLine& line) {
    return has(line.mix.marks, marks::library) ? 0
                                               : line.mix.share_of(InstructionKind::narrow_load);
  };
  const auto line = std::ranges::max_element(profile.lines, {}, loads_in);
  const bool streams = counters.load_sectors <= most_plain_sectors * counters.loads &&
                       counters.load_sectors * sector <= most_reuse * counters.memory_bytes;
  if (line == profile.lines.end() || loads_in(*line) == 0 || !streams ||
      counters.memory < least_memory_use || counters.memory > most_memory_use ||
      std::max(counters.l1, counters.issue) >= limiting ||
      profile.mix.share_of(InstructionKind::wide_load) >
          profile.mix.share_of(InstructionKind::narrow_load) ||
      (profile.stall != "long_scoreboard" && profile.stall != "lg_throttle"))
    return std::nullopt;
  const double bytes = counters.load_sectors * sector / counters.loads;
  return Explanation{
      Cause::narrow_loads,
      fmt::format("narrow loads ({:.0f} bytes per warp)", bytes),
      fmt::format("{} waits for narrow loads: each load fetches {:.0f} bytes per warp, where it "
                  "could fetch 512, and memory bandwidth is at only {} of its peak.",
                  profile.kernel.name, bytes, percent_text(counters.memory)),
      "Have each thread load 16 bytes at a time, as a float4 or the like, or several elements "
      "before it uses any.",
      most_gain(counters, {counters.memory}),
      line->place};
}

std::optional<Explanation> find_repeated_loads(const Profile& profile) {
  using enum InstructionKind;
  constexpr double least_arithmetic = 0.12, most_for_a_load = 4, least_l1_use = 0.5,
                   least_reuse = 4, sector = 32;
  const Counters& counters = profile.counters;
  const Mix& mix = profile.mix;
  const double arithmetic = mix.share_of(fp32, fp64), global = mix.share_of(narrow_load, wide_load),
               from_shared = mix.share_of(shared);
  if (profile.lines.empty() || arithmetic < least_arithmetic ||
      arithmetic > most_for_a_load * (global + from_shared) || mix.share_of(mma, wgmma) > 0 ||
      counters.l1 < least_l1_use || counters.l1 < highest_use(counters) ||
      (global > from_shared &&
       counters.load_sectors * sector < least_reuse * counters.memory_bytes))
    return std::nullopt;
  const std::string use = percent_text(counters.l1);
  return Explanation{
      Cause::repeated_loads,
      fmt::format("repeated loads (L1 and shared memory at {} of its peak)", use),
      fmt::format("{} loads the same values again and again: it does only {:.1f} operations for "
                  "each load from {}, which keeps L1 and shared memory at {} of its peak.",
                  profile.kernel.name, arithmetic / (global + from_shared),
                  global > from_shared ? "global memory" : "shared memory", use),
      global > from_shared ? "Have each block load a tile once, into shared memory, or give each "
                             "thread several outputs that share their inputs."
                           : "Give each thread several outputs in registers, so that a value that "
                             "it has loaded serves them all.",
      most_gain(counters, {counters.memory,
                           while_active(counters, std::max(counters.fp64,
                                                           counters.issue * mix.share_of(fp32)))}),
      profile.lines[0].place};
}

}  // namespace culab
