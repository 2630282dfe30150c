// Grids that are too large for their data, too small for the card, just past a whole wave, or made
// of tiny blocks.

#include <fmt/format.h>

#include <cmath>

#include "analyse/peaks.hpp"
#include "analyse/waste.hpp"

namespace culab {
namespace {

std::optional<Explanation> find_idle_grid(const Profile& profile) {
  constexpr double least_excess = 4, most_instructions = 40, least_seconds = 5e-6;
  const Counters& counters = profile.counters;
  const Kernel& kernel = profile.kernel;
  const double warps = kernel.blocks * std::ceil(kernel.threads / 32.0),
               working = std::max(counters.loads, counters.stores);
  if (counters.stores == 0 || warps < least_excess * working ||
      counters.instructions > most_instructions * warps || counters.seconds < least_seconds ||
      profile.mix.share_of(InstructionKind::atomic, InstructionKind::texture,
                           InstructionKind::shared) > 0)
    return std::nullopt;
  const std::string excess = format_whole(std::llround(warps / working));
  return Explanation{
      Cause::idle_grid,
      fmt::format("an idle grid (1 warp in {} has work)", excess),
      fmt::format("{} has a grid far larger than its data: of its {} threads, only one warp in {} "
                  "loads or stores anything.",
                  kernel.name, format_whole(std::llround(kernel.blocks * kernel.threads)), excess),
      "Check how the grid's size is computed, including the parentheses. For n elements it is (n + "
      "threads - 1) / threads "
      "blocks.",
      most_gain(counters, {counters.memory, counters.issue * working / warps}),
      profile.launched_at};
}

/// A wave is as many blocks as run at once. Their work is as uneven if some multiprocessors only
/// get one block more than others.
std::optional<Explanation> find_last_wave(const Profile& profile, const Card& card) {
  constexpr double least_loss = 1.2, most_active = 0.85, least_seconds = 20e-6;
  const Counters& counters = profile.counters;
  const Kernel& kernel = profile.kernel;
  const auto possible = occupancy_of(kernel, card);
  if (!possible || has_small_grid(kernel, card) || counters.active > most_active ||
      counters.seconds < least_seconds)
    return std::nullopt;
  const double at_once = 1.0 * possible->blocks * card.multiprocessors;
  const double wave = kernel.blocks > at_once ? at_once : card.multiprocessors;
  const double waves = kernel.blocks / wave, loss = std::ceil(waves) / waves;
  if (loss < least_loss) return std::nullopt;
  return Explanation{
      Cause::last_wave,
      fmt::format("its last wave ({:.2f} waves of blocks)", waves),
      fmt::format("{} has a last wave that leaves much of the card idle: its {} are {:.2f} waves "
                  "of {}, so the multiprocessors are busy for only {} of the time.",
                  kernel.name, count_of(static_cast<std::size_t>(kernel.blocks), "block"), waves,
                  format_whole(std::llround(wave)), percent_text(counters.active)),
      "Give each block less work so that there are many waves, or make the grid a whole number of "
      "waves.",
      std::min(loss, most_gain(counters, {highest_use(counters)})),
      profile.launched_at};
}

std::optional<Explanation> find_small_grid(const Profile& profile, const Card& card) {
  const Counters& counters = profile.counters;
  const Kernel& kernel = profile.kernel;
  if (!has_small_grid(kernel, card) || highest_use(counters) >= limiting) return std::nullopt;
  return Explanation{
      Cause::small_grid,
      describe_small_grid(kernel, card),
      fmt::format("{} has {}, so the multiprocessors are busy for {} of the time.", kernel.name,
                  describe_small_grid(kernel, card), percent_text(counters.active)),
      spread_the_work,
      most_gain(counters, {highest_use(counters)}),
      profile.launched_at};
}

/// They end as fast as new ones can be started, or fill too few places.
std::optional<Explanation> find_small_blocks(const Profile& profile, const Card& card) {
  constexpr int most_threads = 32;
  constexpr double most_occupancy = 0.5;
  const Counters& counters = profile.counters;
  const Kernel& kernel = profile.kernel;
  const auto possible = occupancy_of(kernel, card);
  if (!possible || possible->limit != "block size" || kernel.threads > most_threads ||
      kernel.blocks < possible->blocks * card.multiprocessors ||
      counters.occupancy > most_occupancy || highest_use(counters) >= limiting)
    return std::nullopt;
  const std::string threads = count_of(kernel.threads, "thread"),
                    reached = percent_text(counters.occupancy);
  return Explanation{
      Cause::low_occupancy,
      fmt::format("blocks of {} (an occupancy of {})", threads, reached),
      fmt::format("{} has blocks of only {}, so its achieved occupancy is only {}.", kernel.name,
                  threads, reached),
      "Use blocks of 128 to 256 threads, in multiples of 32.",
      most_gain(counters, {counters.memory, counters.issue * kernel.threads / most_threads}),
      profile.launched_at};
}

}  // namespace

Explanations find_grid_waste(const Profile& profile, const Card& card) {
  Explanations all;
  for (const auto& waste : {find_idle_grid(profile), find_last_wave(profile, card),
                            find_small_grid(profile, card), find_small_blocks(profile, card)}) {
    if (waste) all.push_back(*waste);
  }
  return all;
}

}  // namespace culab
