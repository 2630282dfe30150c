// What the symptoms that an executor or a pass has seen mean for a row, and their remedies.

#include "judge/rules.hpp"

namespace culab {
namespace {

struct Meaning {
  Symptom symptom;
  FindingKind kind;
  Severity severity;
  const char* remedy = "";
};

constexpr const char* do_all_the_work =
    "Do all of the work in every run, and reset its counters. What need not be timed belongs in "
    "the set-up.";

constexpr const char* find_the_nan =
    "Look for an overflow, a division by zero, or memory that was never set.";

/// The symptoms that are not here give no finding.
const std::vector<Meaning> meanings{
    {Symptom::not_compiled, FindingKind::not_compiled, Severity::error,
     "Fix the code, or give its parameters other values."},
    {Symptom::launch_refused, FindingKind::launch_refused, Severity::error},
    {Symptom::call_failed, FindingKind::call_failed, Severity::error},
    {Symptom::gpu_fault, FindingKind::gpu_fault, Severity::error},
    {Symptom::raised, FindingKind::exception, Severity::error},
    {Symptom::failed_check, FindingKind::wrong_output, Severity::error},
    {Symptom::wrong_value, FindingKind::wrong_output, Severity::error,
     "Check its arithmetic and its indices. If it passes elsewhere, it may read memory that it "
     "never set, or past the end of an input, which culab fills with a marker value."},
    {Symptom::unwritten_value, FindingKind::wrong_output, Severity::error,
     "Write every element, without using what it held before."},
    {Symptom::expected_nan, FindingKind::wrong_output, Severity::error,
     "Fix the reference or, if NaN is right, pass expect() the tolerance {.nan = true}."},
    {Symptom::changed_input, FindingKind::changed_input, Severity::error,
     "If it is meant to change, create the buffer with in_place."},
    {Symptom::overrun, FindingKind::out_of_bounds, Severity::error,
     "Test each index against the buffer's size."},
    {Symptom::late_work, FindingKind::escaped_work, Severity::error,
     "Join the thread, or wait for it, before the variant returns."},
    {Symptom::cached_answer, FindingKind::not_repeatable, Severity::error, do_all_the_work},
    {Symptom::trivial_answer, FindingKind::weak_check, Severity::warning,
     "Choose inputs for which a variant that does nothing would fail the check."},
    {Symptom::loose_tolerance, FindingKind::weak_check, Severity::warning,
     "Use a tolerance that scales with the values, such as culab::tolerance_for."},
    {Symptom::kept_scratch, FindingKind::cached_work, Severity::warning,
     "If that is intended, fill the buffer in the set-up, and leave it out of the variant's "
     ".writes()."},
    {Symptom::cached_part, FindingKind::cached_work, Severity::warning, do_all_the_work},
    {Symptom::ignores_inputs, FindingKind::cached_work, Severity::warning,
     "Compute the answer from the inputs in every run. If it works on a copy that the set-up made, "
     "make that copy with c.input."},
    {Symptom::damage_together, FindingKind::out_of_bounds, Severity::warning,
     "Look for a rare write out of bounds, with --thorough."},
    {Symptom::not_finite, FindingKind::not_finite, Severity::warning, find_the_nan},
    {Symptom::crashed_after_others, FindingKind::fresh_process, Severity::note,
     "Look for an out-of-bounds write in the variants and cases that ran before it."},
    {Symptom::starved_by_leaks, FindingKind::leak, Severity::note,
     "Free what the plugin allocates, or make it with c.output."},
    {Symptom::wanted_input, FindingKind::no_input, Severity::note,
     "Set 'stdin' or 'stdin_file' in the config."},
    {Symptom::left_processes, FindingKind::left_processes, Severity::note},
    {Symptom::output_cut, FindingKind::output_cut, Severity::note},
};

std::string told_with_occasion(const Incident& incident) {
  switch (incident.occasion) {
    case Occasion::later_run:
      return "It was right in its first run, but not in a later one: " + incident.text;
    case Occasion::new_inputs:
      return "It was right at first, but not after the values of its inputs changed: " +
             incident.text;
    case Occasion::alone:
      return "It was right when run with the other variants, but not alone in a fresh process: " +
             incident.text;
    default: return incident.text;
  }
}

/// For an output that was right in the first run.
const char* remedy_for_relapse(Occasion occasion) {
  if (occasion == Occasion::new_inputs)
    return "Compute the answer from the inputs in every call: a tensor can change while its "
           "address stays. "
           "If an input may be prepared once, as a model's weights may, wrap it in culab.weight.";
  if (occasion == Occasion::alone)
    return "Make it compute all that it uses. It may depend on what another variant or case left "
           "in "
           "memory, or on what an output holds at the start.";
  return "Each run must do all of the work, whatever memory holds: reset counters and sums, set "
         "outputs and shared memory before reading them, capture every kernel of a graph, and "
         "order streams with events. A scratch buffer that is filled only once must be left out of "
         "the variant's .writes().";
}

}  // namespace

Findings find_incidents(const Evidence& evidence) {
  Findings findings;
  for (const Incident& incident : evidence.incidents) {
    const auto meaning = std::ranges::find(meanings, incident.symptom, &Meaning::symptom);
    if (meaning == meanings.end()) continue;
    Finding finding =
        finding_at(incident.place, meaning->kind, meaning->severity, told_with_occasion(incident),
                   incident.advice.empty() ? meaning->remedy : incident.advice);
    finding.origin = Origin::verification;
    if (finding.kind == FindingKind::launch_refused && finding.remedy.empty())
      finding.remedy = remedy_for_shape(incident.text);
    if (finding.kind == FindingKind::wrong_output && incident.occasion != Occasion::first_run) {
      finding.kind = FindingKind::not_repeatable;
      finding.remedy = remedy_for_relapse(incident.occasion);
    }
    findings.push_back(finding);
  }
  for (const auto& [name, value] : evidence.metrics) {
    if (!evidence.program && !name.starts_with("culab.") && !std::isfinite(value))
      findings.push_back({FindingKind::not_finite, Severity::warning,
                          "Its metric '" + name + "' is not a finite number.", find_the_nan});
  }
  return findings;
}

Status status_after(const Incident& failure) {
  switch (failure.symptom) {
    case Symptom::cannot_run: return Status::skipped;
    case Symptom::process_died:
    case Symptom::gpu_fault: return Status::crashed;
    case Symptom::timed_out: return Status::timeout;
    default: return is_wrong_result(failure.symptom) ? Status::wrong : Status::error;
  }
}

std::string message_after(const Incident& failure) {
  // A wrong result's values say why the row failed, and its finding has the advice.
  if (is_wrong_result(failure.symptom)) return told_with_occasion(failure);
  return trimmed(told_with_occasion(failure) + " " + failure.advice);
}

}  // namespace culab
