// Whatever culab notices about a result. docs/findings.md lists the kinds.
#pragma once

#include <cstdint>
#include <string>

#include "base/names.hpp"
#include "model/source_line.hpp"

namespace culab {

CULAB_NAMED_ENUM(FindingKind, wrong_output, not_repeatable, changed_input, out_of_bounds,
                 double_free, uninitialised, race, gpu_fault, launch_refused, call_failed,
                 escaped_work, host_work, cached_work, weak_check, unchecked, impossible_rate, leak,
                 allocation, pageable_copy, host_pointer, device_pointer_on_host, host_fault, hang,
                 lost_output, timed_launch_only, timed_startup, compiler_warning, launch_bound,
                 small_copies, managed_thrashing, small_grid, low_occupancy, spills, uncoalesced,
                 bank_conflicts, divergence, atomics, not_compiled, debug_build, unsteady_time,
                 not_finite, fresh_process, no_input, left_processes, output_cut, fragile,
                 missing_wait, use_after_free, unsteady_output, skipped_barrier, memset_value,
                 exception, double_precision, slow_function, integer_division, idle_grid, last_wave,
                 narrow_loads, repeated_loads,
                 unknown  // From a later release.
);

/// An error fails its row, a warning casts doubt on it, and a note says why it is slow.
CULAB_NAMED_ENUM(Severity, error, warning, note);

/// The kind of evidence that a finding rests on.
CULAB_NAMED_ENUM(Origin, verification, timing, sanitizer, trace, compiler, counters, probes,
                 schedules, unknown);

struct Finding {
  FindingKind kind = FindingKind::wrong_output;
  Severity severity = Severity::error;
  std::string message;  // Its first sentence stands alone in an answer.
  std::string remedy;
  Origin origin = Origin::verification;
  std::string file;
  int line = 0;
  std::string source;    // The text of that line.
  std::string accepted;  // Why a config accepts it. That makes a note of a warning.
  std::string command;   // That shows it, if it is not in the measured case.
  double gain = 0;       // The most that its remedy can speed the kernel up by, if counters tell.
  Excerpt excerpt;
};

/// A fragile variant is right in the cases that were measured, and wrong in a probe's.
inline bool is_of_measured_case(const Finding& finding) {
  return finding.kind != FindingKind::fragile;
}

/// Its remedy or, if the config accepts it, the reason.
inline std::string advice_for(const Finding& finding) {
  return finding.accepted.empty() ? finding.remedy : "The config accepts this: " + finding.accepted;
}

}  // namespace culab
