// One run does all work in the order in which it is given, and names the pairs of calls that CUDA
// might take in another. Then each stream that has such a call is held up in a run of its own. Only
// a change of the output makes a hazard of a suspect.

#include <fmt/format.h>

#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/reruns.hpp"
#include "trace/ring.hpp"

namespace culab {
namespace {

constexpr std::size_t most_held_streams = 3;
constexpr double least_grace = 3e-3, most_grace = 50e-3;

/// Loading a kernel at its first launch waits for all streams, which would hide a missing wait. But
/// a library has thousands, which take long to load.
Strings load_kernels_at_start(const ProgramTrace& trace) {
  if (trace.habits.is_python || !std::ranges::all_of(trace.kernels, &KernelSite::own)) return {};
  return {"CUDA_MODULE_LOADING=EAGER"};
}

Rerun holding(std::uint32_t stream, const ProgramTrace& trace) {
  double longest = 0;
  std::size_t pieces_of_work = trace.launches;
  for (const KernelSite& site : trace.kernels) longest = std::max(longest, site.kernel.seconds);
  for (const CopySite& site : trace.copies) {
    longest = std::max(longest, site.seconds / static_cast<double>(site.count));
    pieces_of_work += site.count;
  }
  const double grace = std::clamp(2 * longest, least_grace, most_grace);
  return {fmt::format("stream {} delayed", stream),
          concat(load_kernels_at_start(trace), {fmt::format("{}={} {:.0f} {}", hold_variable,
                                                            stream, 1e9 * grace, pieces_of_work)})};
}

/// The least doubtful of each stream, and those first. Of several calls that one call should wait
/// for, it is the last, since a wait for that covers the others.
std::vector<Suspect> best_of_each_stream(const std::vector<Suspect>& suspects) {
  std::vector<Suspect> best;
  for (const Suspect& suspect : suspects) {
    if (suspect.hazard.kind == HazardKind::freed_argument) continue;
    const auto rival = std::ranges::find(best, suspect.stream, &Suspect::stream);
    if (rival == best.end()) {
      best.push_back(suspect);
    } else if (suspect.doubt < rival->doubt ||
               (suspect.doubt == rival->doubt &&
                suspect.hazard.second.place == rival->hazard.second.place)) {
      *rival = suspect;
    }
  }
  std::ranges::stable_sort(best, {}, &Suspect::doubt);

  // The streams of a loop do the same, so one of each kind goes first.
  std::set<std::pair<SourceLine, SourceLine>> places;
  std::vector<Suspect> repeats;
  std::erase_if(best, [&](const Suspect& suspect) {
    const bool is_new =
        places.insert({suspect.hazard.first.place, suspect.hazard.second.place}).second;
    if (!is_new) repeats.push_back(suspect);
    return !is_new;
  });
  best.insert(best.end(), repeats.begin(), repeats.end());
  return best;
}

/// The audit fills freed blocks with poison. A pointer that is passed need not be used.
void confirm_freed_arguments(Bench& bench, const Rerun& audit, std::vector<Suspect> suspects,
                             Evidence& seen) {
  std::erase_if(suspects,
                [](const Suspect& one) { return one.hazard.kind != HazardKind::freed_argument; });
  if (suspects.empty()) return;
  std::ranges::stable_sort(suspects, {}, &Suspect::doubt);
  if (suspects[0].doubt == Doubt::none) seen.hazards = {suspects[0].hazard};
  if (const auto difference = try_change(bench, plain_rerun, audit, true)) {
    seen.hazards = {suspects[0].hazard};
    seen.hazards[0].difference = *difference;
  }
}

void hold_streams(Bench& bench, const Rerun& audit, const std::vector<Suspect>& suspects,
                  Evidence& seen) {
  const ProgramTrace& trace = *checked_trace(bench);
  std::size_t held = 0;
  for (const Suspect& suspect : best_of_each_stream(suspects)) {
    if (held++ >= most_held_streams && !bench.experiment.thorough)
      return seen.not_checked.push_back(
          {"schedules", "Missing waits for its other streams",
           fmt::format("culab delayed only the {} streams that most likely lack a wait. --thorough "
                       "tries each stream.",
                       most_held_streams),
           true});
    const Rerun hold = holding(suspect.stream, trace);
    outputs_of(bench, hold, 0);
    if (const auto difference = try_change(bench, audit, hold, suspect.doubt <= Doubt::some)) {
      seen.hazards.emplace_back(suspect.hazard).difference = *difference;
      return;
    }
  }
}

}  // namespace

std::vector<Evidence> try_schedules(Bench& bench) {
  const ProgramTrace* trace = trace_to_build_on(bench);
  if (trace == nullptr) return {};
  const Habits& habits = trace->habits;
  if (habits.streams < 2 && !habits.shares_memory && !habits.works_after_free) return {};

  Evidence seen{bench.rows[0].variant};
  try {
    const Rerun audit{audit_title,
                      concat(load_kernels_at_start(*trace), {fmt::format("{}=1", audit_variable)})};
    std::vector<Suspect> suspects = run_again(bench, audit).suspects;
    std::erase_if(suspects, [&](const Suspect& suspect) {
      return suspect.hazard.kind == HazardKind::early_host && !habits.shares_memory;
    });
    confirm_freed_arguments(bench, audit, suspects, seen);
    if (seen.hazards.empty()) hold_streams(bench, audit, suspects, seen);
    if (seen.hazards.empty())
      seen.tried = {
          best_of_each_stream(suspects).empty()
              ? "Its CUDA calls show no two operations that use the same memory without "
                "synchronisation between them."
              : "Delaying its streams, to expose a missing wait, did not change its output."};
  } catch (const NotCompared& why) {
    seen.not_checked.push_back(
        {"schedules",
         "Missing synchronisation, and pointers to freed memory passed to kernels or copies",
         why.what(), habits.kernels.empty()});
  }
  return {seen};
}

}  // namespace culab
