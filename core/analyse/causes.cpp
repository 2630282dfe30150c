#include "analyse/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyse/next_step.hpp"
#include "analyse/peaks.hpp"
#include "analyse/waste.hpp"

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
    {"wait", "the previous instruction", more_independent},
    {"math_pipe_throttle", "an arithmetic unit", more_independent},
    {"drain", "the last stores to finish", larger_share},
    {"imc_miss", "kernel arguments or constants", larger_share},
    {"no_instructions", "instructions to be fetched",
     "Make the code smaller, or give each thread more work."},
};

const HardwareUnit& find_busiest(const Counters& counters) {
  const HardwareUnit& busiest = *std::ranges::max_element(
      units, {}, [&](const HardwareUnit& unit) { return counters.*unit.use; });
  const double use = counters.*busiest.use;
  const bool only_issue_limits = use < limiting && counters.issue >= limiting;
  return use < least_share_of_issue * counters.issue || only_issue_limits ? issue : busiest;
}

/// A multiprocessor's peak goes with its clock, which drops when the card is short of power.
std::string describe_use(const HardwareUnit& unit, const Counters& counters, const Card& card) {
  constexpr double usual_clock = 0.95;
  const double use = counters.*unit.use, clock = clock_of(counters, card);
  std::string text = percent_text(use) + " of its peak";
  if (unit.cause != Cause::memory && unit.cause != Cause::l2 && clock > 0 &&
      clock < usual_clock * card.peak_clock)
    text += fmt::format(" at the {} at which it ran ({} of the peak at the top clock of {})",
                        clock_text(clock), percent_text(use * clock / card.peak_clock),
                        clock_text(card.peak_clock));
  return text;
}

std::string describe_wait(const Profile& profile) {
  const std::string_view wait = waited_for(profile.stall);
  return wait.empty() ? "" : fmt::format(", and warps mostly wait for {}", wait);
}

std::string describe_latency(const Profile& profile, const Card& card) {
  const HardwareUnit& unit = find_busiest(profile.counters);
  return fmt::format(
      "{} is bound by latency: its busiest unit, {}, is at {}, where 80% counts as saturated.",
      profile.kernel.name, unit.name, describe_use(unit, profile.counters, card));
}

bool has_low_occupancy(const Kernel& kernel, const Card& card) {
  const auto possible = occupancy_of(kernel, card);
  return possible && possible->share < low_occupancy;
}

Explanation explain_occupancy(const Profile& profile, const Card& card) {
  const Counters& counters = profile.counters;
  const Occupancy possible = occupancy_of(profile.kernel, card).value_or(Occupancy{});
  return {
      Cause::low_occupancy,
      fmt::format("latency, at an occupancy of {}", percent_text(counters.occupancy)),
      fmt::format("{} Because of its {}, its theoretical occupancy is only {}, and it takes about "
                  "50% to hide most latency.",
                  describe_latency(profile, card), possible.limit, percent_text(possible.share)),
      fmt::format(
          "Change its {} so that more warps fit, or load the next data while working on the last.",
          possible.limit),
      most_gain(counters, {highest_use(counters)})};
}

std::string_view remedy_for(const Stall* stall, const Counters& counters) {
  if (stall == nullptr) return larger_share;
  if (stall->remedy == more_in_flight && counters.loads == 0 && counters.stores > 0)
    return "It only stores, so make fewer and wider stores.";
  return stall->remedy;
}

Explanation explain_latency(const Profile& profile, const Card& card) {
  const Counters& counters = profile.counters;
  const Stall* stall = find_named(stalls, profile.stall);
  const bool unseen_memory =
      card.peak_bandwidth == 0 && counters.memory_bytes == 0 && profile.stall == "long_scoreboard";
  return {
      Cause::latency,
      stall != nullptr ? fmt::format("latency (waiting for {})", stall->waited_for) : "latency",
      fmt::format(
          "{} Its occupancy is {}{}.{}", describe_latency(profile, card),
          percent_text(counters.occupancy), describe_wait(profile),
          unseen_memory
              ? " This GPU has no counters for its memory, whose bandwidth may be the real limit."
              : ""),
      std::string(remedy_for(stall, counters))};
}

Explanation explain_limit(const Profile& profile, const Card& card) {
  const HardwareUnit& unit = find_busiest(profile.counters);
  const double use = profile.counters.*unit.use;
  if (use < limiting) return explain_latency(profile, card);
  const std::string limit = fmt::format("{} ({} of its peak)", unit.name, percent_text(use)),
                    reached = describe_use(unit, profile.counters, card);
  const std::string& name = profile.kernel.name;
  if (use >= saturated)
    return {unit.cause, limit,
            fmt::format("{} is bound by {}, which it saturates at {}.", name, unit.name, reached),
            std::string(unit.remedy)};
  if (profile.counters.issue >= saturated)
    return {unit.cause, limit + " and instruction issue",
            fmt::format("{} is bound partly by {}, at {}. With its other instructions, it "
                        "saturates instruction issue, at {}.",
                        name, unit.name, reached, percent_text(profile.counters.issue)),
            std::string(unit.remedy)};
  return {
      unit.cause, limit + " and latency",
      fmt::format(
          "{} is bound partly by {}, at {}, where 80% counts as saturated. The rest is latency{}.",
          name, unit.name, reached, describe_wait(profile)),
      std::string(unit.remedy)};
}

}  // namespace

Explanation explain_debug_build(const Profile& profile) {
  return {
      Cause::debug_build,
      "a debug build (-G)",
      fmt::format("{} was built with -G, which turns off all optimisation.", profile.kernel.name),
      build_optimised,
      most_gain(profile.counters, {profile.counters.memory}),
      profile.lines.empty() ? profile.launched_at : profile.lines[0].place};
}

Explanations explain_profile(const Profile& profile, const Card& card) {
  if (has(profile.mix.marks, marks::debug)) return {explain_debug_build(profile)};
  // Of those with the same gain, the earlier is the likelier cause.
  Explanations all = find_counted_waste(profile);
  if (const auto narrow = find_narrow_loads(profile);
      narrow && all.empty() && !has_low_occupancy(profile.kernel, card))
    all.push_back(*narrow);
  for (const Explanations& some :
       {find_costly_instructions(profile), find_grid_waste(profile, card)})
    all.insert(all.end(), some.begin(), some.end());
  if (const auto repeated = find_repeated_loads(profile);
      repeated && std::ranges::count(all, Cause::last_wave, &Explanation::cause) == std::ssize(all))
    all.push_back(*repeated);
  std::ranges::stable_sort(all, std::greater{}, &Explanation::gain);
  if (!all.empty()) return all;

  const std::string step = next_step_for(profile, card);
  // A kernel that keeps its sums in registers has few warps on purpose.
  if (step.empty() && has_low_occupancy(profile.kernel, card) &&
      profile.counters.*find_busiest(profile.counters).use < limiting)
    return {explain_occupancy(profile, card)};
  Explanation limit = explain_limit(profile, card);
  if (!step.empty()) limit.remedy = step;
  return {limit};
}

double highest_use(const Counters& counters) {
  double highest = counters.issue;
  for (const HardwareUnit& unit : units) highest = std::max(highest, counters.*unit.use);
  return highest;
}

std::string describe_gain(const Explanation& explanation) {
  constexpr double most_worth_telling = 100;
  const double gain = explanation.gain;
  if (gain == 0) return "";
  if (gain > most_worth_telling)
    return "Going by the counters, the gain from fixing this could be very large.";
  // A limit is rounded up.
  const double step = gain < 10 ? 0.1 : 1;
  return fmt::format("Going by the counters, fixing this can make it at most {:.3g}× faster.",
                     step * std::ceil(gain / step));
}

double clock_of(const Counters& counters, const Card& card) {
  // The clocks are counted over a little more than the kernel's time, which spoils a short one.
  constexpr double least_seconds = 50e-6;
  return counters.seconds >= least_seconds && card.multiprocessors > 0
             ? counters.cycles / card.multiprocessors / counters.seconds
             : 0;
}

std::string describe_small_grid(const Kernel& kernel, const Card& card) {
  return fmt::format("a small grid ({} for {} multiprocessors)",
                     count_of(static_cast<std::size_t>(kernel.blocks), "block"),
                     card.multiprocessors);
}

std::optional<FindingKind> finding_for(Cause cause) {
  return cause == Cause::unknown ? std::nullopt : from_name<FindingKind>(name_of(cause));
}

std::string_view waited_for(std::string_view stall) {
  const Stall* known = find_named(stalls, stall);
  return known != nullptr ? known->waited_for : "";
}

std::string clock_text(double hertz) {
  return format_whole(std::llround(hertz / 1e6)) + " MHz";
}

std::string percent_text(double share) {
  return share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

}  // namespace culab
