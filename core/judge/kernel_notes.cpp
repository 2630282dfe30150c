// The findings that say why a kernel is slow. They come from its counters, or else from its shape
// and its build.

#include <fmt/format.h>

#include "analyse/causes.hpp"
#include "analyse/limits.hpp"
#include "analyse/peaks.hpp"
#include "judge/rules.hpp"

namespace culab {
namespace {

constexpr int least_local_bytes = 128;  // printf and sinf keep less, and seldom touch it.

/// Samples say where warps wait, which need not be where the waste is.
bool could_hold(FindingKind kind, const std::string& code) {
  switch (kind) {
    case FindingKind::atomics: return contains(code, "atomic") || contains(code, "fetch_");
    case FindingKind::uncoalesced:
    case FindingKind::bank_conflicts:
    case FindingKind::spills: return contains(code, "[");
    case FindingKind::divergence: return !code.starts_with('}');
    default: return false;  // The launch chose the grid and the block.
  }
}

/// Results of release 2 do not hold the instructions.
bool has_instructions_for(FindingKind kind, const HotLine& line) {
  using enum InstructionKind;
  if (line.mix.shares.empty()) return true;
  if (kind == FindingKind::bank_conflicts) return line.mix.share_of(shared) > 0;
  return kind != FindingKind::uncoalesced || line.mix.share_of(narrow_load, wide_load, store) > 0 ||
         line.stall == "long_scoreboard";
}

/// The hottest that could be the cause. Otherwise the launch, which only programs record.
SourceLine line_to_blame(FindingKind kind, const Profile& profile) {
  for (const HotLine& line : profile.lines) {
    if (could_hold(kind, line.place.source) && has_instructions_for(kind, line)) return line.place;
  }
  return profile.launched_at;
}

Finding finding_from(const Explanation& explanation, const SourceLine& place, FindingKind kind,
                     Severity severity) {
  Finding finding =
      finding_at(place, kind, severity, explanation.sentence + " " + describe_gain(explanation),
                 explanation.remedy);
  finding.origin = Origin::counters;
  finding.gain = explanation.gain;
  return finding;
}

void add_from_counters(Findings& findings, const Result& result, const Profile& profile,
                       const Card& card) {
  for (const Explanation& one : explain_profile(profile, card)) {
    const auto kind = finding_for(one.cause);
    // A program's trace tells of a small grid, at the line that chose it. A debug build has a
    // warning.
    if (!kind || kind == FindingKind::debug_build ||
        (kind == FindingKind::small_grid && has_finding(result, *kind)))
      continue;
    const SourceLine place = one.place.line > 0 ? one.place : line_to_blame(*kind, profile);
    findings.push_back(finding_from(one, place, *kind, Severity::note));
  }
}

Findings find_from_shape(const Result& result, const Kernel& kernel, const Card& card) {
  Findings findings;
  const auto add = [&](FindingKind kind, const std::string& message, const std::string& remedy) {
    findings.push_back({kind, Severity::note, message, remedy, Origin::timing});
  };
  if (result.cause == Cause::small_grid) {
    add(FindingKind::small_grid,
        fmt::format("{} has {}.", kernel.name, describe_small_grid(kernel, card)), spread_the_work);
  }
  if (result.cause != Cause::unknown) return findings;
  if (kernel.local_bytes >= least_local_bytes) {
    add(FindingKind::spills,
        fmt::format(
            "{} keeps {} for each thread in local memory, which is as slow as global memory.",
            kernel.name, format_quantity(kernel.local_bytes, Unit::bytes)),
        "Index a thread's own arrays only with constants, or allow more registers.");
  }
  if (const auto possible = occupancy_of(kernel, card);
      possible && possible->share < low_occupancy) {
    add(FindingKind::low_occupancy,
        fmt::format("{} has a theoretical occupancy of only {}, because of its {}.", kernel.name,
                    percent_text(possible->share), possible->limit),
        "That leaves few warps to hide latency.");
  }
  return findings;
}

}  // namespace

Findings find_debug_build(const Standing& standing) {
  if (!standing.row.seconds) return {};
  for (const Profile& profile : standing.row.profiles) {
    if (!has(profile.mix.marks, marks::debug)) continue;
    const Explanation why = explain_debug_build(profile);
    return {finding_from(why, why.place, FindingKind::debug_build, Severity::warning)};
  }
  if (!standing.experiment.subject.build.debug) return {};
  return {{FindingKind::debug_build, Severity::warning,
           "A debug build was timed, which can be many times slower.", build_optimised,
           Origin::compiler}};
}

Findings find_slow_kernels(const Standing& standing) {
  const Result& result = standing.row;
  if (standing.card == nullptr || result.cause == Cause::launch) return {};
  if (const auto kernel = longest_kernel(result); kernel && result.profiles.empty())
    return find_from_shape(result, *kernel, *standing.card);
  Findings findings;
  for (const Profile& profile : result.profiles)
    add_from_counters(findings, result, profile, *standing.card);
  return findings;
}

}  // namespace culab
