#include "analyse/waste.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace culab {
namespace {

// For each clock of a multiprocessor.
constexpr double least_wasted_sectors = 0.05, least_conflicts = 0.1, least_local_accesses = 0.01;

constexpr double most_used_of_sector = 0.55, least_conflict_share = 0.3;
constexpr double least_use_by_stack = 0.2;
constexpr double most_active_lanes = 0.55, least_issue = 0.3;
constexpr double least_atomic_use = 0.25, least_atomic_imbalance = 4;

struct Waste {
  Explanation explanation;
  double cost = 0;  // Roughly the share of the time that it takes. Only the order counts.
};

std::optional<Waste> find_scattered(const Profile& profile, std::string_view access,
                                    double requests, double sectors, double used) {
  const Counters& counters = profile.counters;
  const double wasted = sectors * (1 - used) / counters.cycles;
  if (sectors <= most_plain_sectors * requests || used == 0 || used > most_used_of_sector ||
      wasted < least_wasted_sectors)
    return std::nullopt;
  const double each = sectors / requests;
  return Waste{
      {Cause::uncoalesced, fmt::format("uncoalesced {}s ({:.0f} sectors each)", access, each),
       fmt::format("{} has uncoalesced {}s: a warp touches {:.0f} sectors of 32 bytes per request, "
                   "where {:.0f} would hold its data.",
                   profile.kernel.name, access, each, std::max(1.0, each * used)),
       "Give neighbouring threads neighbouring addresses: let threadIdx.x run along a row, "
       "or go through a tile in shared memory.",
       most_gain(counters, {while_active(counters, counters.issue), used * counters.memory,
                            used * counters.l2})},
      4 * wasted};
}

std::optional<Waste> find_conflicts(const Profile& profile) {
  const Counters& counters = profile.counters;
  const double cost = counters.bank_conflicts / counters.cycles;
  if (cost < least_conflicts ||
      counters.bank_conflicts < least_conflict_share * counters.shared_wavefronts)
    return std::nullopt;
  const std::string share =
      percent_text(std::min(1.0, counters.bank_conflicts / counters.shared_wavefronts));
  if (2 * counters.shared_atomic_wavefronts > counters.shared_wavefronts) {
    return Waste{
        {Cause::atomics, fmt::format("contended atomics in shared memory ({} repeats)", share),
         fmt::format("{} has contended atomics: {} of its shared-memory wavefronts repeat an "
                     "access, where under 10% is normal.",
                     profile.kernel.name, share),
         "Reduce within a warp first, or give each warp its own copy.",
         most_gain(counters, {counters.memory})},
        cost};
  }
  return Waste{
      {Cause::bank_conflicts, fmt::format("bank conflicts ({} of shared-memory wavefronts)", share),
       fmt::format("{} has bank conflicts: {} of its shared-memory wavefronts repeat an "
                   "access, where under 10% is normal.",
                   profile.kernel.name, share),
       "Pad each row of the shared array by one element, or have the threads of a warp access "
       "consecutive elements of a row.",
       most_gain(counters, {counters.memory, counters.l2,
                            while_active(counters, std::max(counters.issue, counters.l1 - cost))})},
      cost};
}

std::optional<Waste> find_divergence(const Profile& profile) {
  const Counters& counters = profile.counters;
  const double lanes = std::clamp(profile.kernel.threads, 1, 32),
               active = counters.threads_per_instruction;
  if (active > most_active_lanes * lanes || counters.issue < least_issue * counters.active)
    return std::nullopt;
  return Waste{
      {Cause::divergence, fmt::format("divergence ({:.1f} of {} threads active)", active, lanes),
       fmt::format(
           "{} diverges: on average {:.1f} threads of a warp are active per instruction, where "
           "nearly {} is normal.",
           profile.kernel.name, active, lanes),
       "Have the threads of a warp take the same branches, and the same number of loop iterations: "
       "sort the "
       "work, or branch by warp.",
       most_gain(counters, {counters.memory, counters.l2,
                            while_active(counters, counters.issue * active / lanes)})},
      counters.issue * (1 - active / lanes)};
}

std::optional<Waste> find_spills(const Profile& profile) {
  const Counters& counters = profile.counters;
  const double rate = counters.local_accesses / counters.cycles;
  if (rate < least_local_accesses * counters.active ||
      counters.local_accesses <
          0.1 * (counters.loads + counters.stores + counters.shared_wavefronts))
    return std::nullopt;
  // The stack of a call such as malloc is local memory too, but is not what such a call waits for.
  const double way_to_memory = std::max({counters.l1, counters.l2, counters.memory});
  if (profile.kernel.local_bytes == 0 && (way_to_memory < least_use_by_stack * counters.active ||
                                          counters.busiest_atomics >= least_atomic_use))
    return std::nullopt;
  const std::string share = percent_text(counters.local_accesses / counters.instructions);
  return Waste{{Cause::spills, fmt::format("spills ({} of instructions)", share),
                fmt::format("{} spills: {} of its instructions load or store local memory, where "
                            "none is normal.",
                            profile.kernel.name, share),
                "Index a thread's own arrays only with constants, make them smaller, or allow more "
                "registers.",
                most_gain(counters, {while_active(counters, std::max({counters.fp32, counters.fp64,
                                                                      counters.tensor}))})},
               1};
}

std::optional<Waste> find_contention(const Profile& profile) {
  const Counters& counters = profile.counters;
  if (counters.busiest_atomics < least_atomic_use ||
      counters.busiest_atomics < least_atomic_imbalance * counters.mean_atomics)
    return std::nullopt;
  const std::string busiest = percent_text(counters.busiest_atomics);
  return Waste{
      {Cause::atomics, fmt::format("contended atomics (one unit at {})", busiest),
       fmt::format("{} has contended atomics: they queue at one of L2's atomic units, which "
                   "is busy {} of the time while the average is {}.",
                   profile.kernel.name, busiest, percent_text(counters.mean_atomics)),
       "Make fewer atomic operations: have each thread sum more elements, and reduce within its "
       "block first.",
       most_gain(counters, {counters.memory})},
      3 * counters.busiest_atomics};
}

}  // namespace

double most_gain(const Counters& counters, std::initializer_list<double> uses_left) {
  constexpr double shortest_kernel = 1e-6;
  return std::max(1.0, 1 / std::max(std::max(uses_left), shortest_kernel / counters.seconds));
}

Explanations find_counted_waste(const Profile& profile) {
  const Counters& counters = profile.counters;
  std::vector<Waste> found;
  for (const auto& waste : {find_scattered(profile, "load", counters.loads, counters.load_sectors,
                                           counters.used_of_load_sectors),
                            find_scattered(profile, "store", counters.stores,
                                           counters.store_sectors, counters.used_of_store_sectors),
                            find_conflicts(profile), find_divergence(profile), find_spills(profile),
                            find_contention(profile)}) {
    if (waste) found.push_back(*waste);
  }
  // While arithmetic is what they wait for, the way to memory has time to spare.
  const double arithmetic = std::max({counters.fp32, counters.fp64, counters.tensor});
  if (arithmetic >= limiting && arithmetic > std::max({counters.l1, counters.l2, counters.memory}))
    std::erase_if(found,
                  [](const Waste& waste) { return waste.explanation.cause != Cause::divergence; });
  std::ranges::stable_sort(found, std::greater{}, &Waste::cost);
  Explanations all;
  for (const Waste& waste : found) all.push_back(waste.explanation);
  return all;
}

}  // namespace culab
