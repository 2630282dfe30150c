// Something that happened in a run, as told by whoever saw it. judge/incidents.cpp says what each
// symptom means for the row.
#pragma once

#include <cstdint>
#include <string>

#include "base/names.hpp"
#include "model/source_line.hpp"

namespace culab {

CULAB_NAMED_ENUM(Symptom,
                 // The variant could not finish.
                 cannot_run,  // Here, or in this case, through no fault of its own.
                 gave_up,     // The plugin, or culab, could not go on.
                 process_died, timed_out, not_compiled, launch_refused, call_failed, gpu_fault,
                 raised,  // An exception, in Python.

                 // It finished, and what it left is not right.
                 failed_check,  // The plugin's own.
                 wrong_value, unwritten_value, expected_nan, changed_input, overrun, late_work,
                 cached_answer,

                 // It goes on after these.
                 trivial_answer, loose_tolerance, kept_scratch, cached_part, ignores_inputs,
                 crashed_after_others, starved_by_leaks, damage_together, poison_matters,
                 output_varies, wanted_input, left_processes, output_cut, not_finite, interrupted,
                 unknown);

/// Whether there is no use in running the variant any further.
constexpr bool is_final(Symptom symptom) {
  return symptom <= Symptom::cached_answer;
}

constexpr bool is_wrong_result(Symptom symptom) {
  return symptom >= Symptom::failed_check && is_final(symptom);
}

/// In which run of the variant it happened.
CULAB_NAMED_ENUM(Occasion, first_run, later_run, alone, new_inputs, unknown);

struct Incident {
  Symptom symptom = Symptom::gave_up;
  std::string text;    // The facts, in sentences.
  std::string advice;  // Only if the facts say more than the symptom does, as CUDA's error may.
  Occasion occasion = Occasion::first_run;
  SourceLine place;

  bool operator==(const Incident&) const = default;
};

}  // namespace culab
