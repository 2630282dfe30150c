#include "analyse/counter_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/causes.hpp"

namespace culab {
namespace {

/// Some work that a kernel gives the GPU.
struct Amount {
  std::string_view name;
  double (*of)(const Counters&);
  double (*use)(const Counters&);  // The share of some unit's time that it takes.
};

/// A unit's share of its peak gives its busy clocks.
template <double Counters::* use>
constexpr Amount work_of(std::string_view name) {
  return {name, [](const Counters& c) { return c.*use * c.cycles; },
          [](const Counters& c) { return c.*use; }};
}

/// For what takes about a clock each.
template <double Counters::* count>
constexpr Amount number_of(std::string_view name) {
  return {name, [](const Counters& c) { return c.*count; },
          [](const Counters& c) { return c.*count / c.cycles; }};
}

constexpr Amount amounts[]{
    {"instructions", [](const Counters& c) { return c.instructions; },
     [](const Counters& c) { return c.issue; }},
    {"bytes to and from memory", [](const Counters& c) { return c.memory_bytes; },
     [](const Counters& c) { return c.memory; }},
    work_of<&Counters::l2>("L2 traffic"),
    work_of<&Counters::fp32>("work on the FMA pipe"),
    work_of<&Counters::fp64>("FP64 work"),
    work_of<&Counters::special>("special functions and conversions"),
    work_of<&Counters::busiest_atomics>("atomics at the busiest unit"),
    number_of<&Counters::load_sectors>("sectors loaded"),
    number_of<&Counters::store_sectors>("sectors stored"),
    number_of<&Counters::shared_wavefronts>("shared-memory wavefronts"),
    number_of<&Counters::bank_conflicts>("bank conflicts"),
    number_of<&Counters::local_accesses>("local accesses")};

std::string describe_ratio(double before, double after) {
  constexpr double next_to_none = 0.01;
  if (after < next_to_none * before) return "fell to almost none";
  if (before < next_to_none * after) return "rose from almost none";
  return fmt::format("{} {:.1f}×", after < before ? "fell" : "rose",
                     std::max(after / before, before / after));
}

}  // namespace

Strings describe_changes(const Counters& before, const Counters& after) {
  constexpr double least_ratio = 1.1, least_weight = 0.04, least_change_in_share = 0.1;
  constexpr std::size_t most_amounts = 4;
  std::vector<std::pair<double, std::string>> weighed;
  for (const Amount& amount : amounts) {
    const double old = amount.of(before), now = amount.of(after);
    const double more = std::max(old, now), less = std::min(old, now);
    if (more <= least_ratio * less) continue;
    const double weight = amount.use(old > now ? before : after) * (1 - less / more);
    if (weight >= least_weight)
      weighed.emplace_back(weight, fmt::format("{} {}", amount.name, describe_ratio(old, now)));
  }
  std::ranges::sort(weighed, std::greater{});
  weighed.resize(std::min(weighed.size(), most_amounts));

  Strings changes;
  for (const auto& [weight, words] : weighed) changes.push_back(words);
  for (const auto& [name, share] : {std::pair{"tensor core utilisation", &Counters::tensor},
                                    {"DRAM utilisation", &Counters::memory},
                                    {"the multiprocessors' busy time", &Counters::active},
                                    {"occupancy", &Counters::occupancy}}) {
    if (std::abs(after.*share - before.*share) >= least_change_in_share)
      changes.push_back(fmt::format("{} went from {} to {}", name, percent_text(before.*share),
                                    percent_text(after.*share)));
  }
  return changes;
}

}  // namespace culab
