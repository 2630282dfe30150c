// The rules that turn evidence into findings, in a file for each family. docs/findings.md lists the
// kinds. No rule reads a file or runs anything, so stored results can be judged again.
#pragma once

#include "analyse/view.hpp"

namespace culab {

using Findings = std::vector<Finding>;

// These rules find faults. An error from one of them fails the row.

Findings find_incidents(const Evidence& evidence);
Findings find_failed_calls(const Evidence& evidence);
Findings find_bad_accesses(const Evidence& evidence);
Findings find_hazards(const Evidence& evidence);
Findings find_mismatch(const Evidence& evidence);
Findings find_misused_calls(const Evidence& evidence);
Findings find_bad_ending(const Evidence& evidence);
Findings find_loose_ends(const Evidence& evidence);
Findings find_false_times(const Evidence& evidence);
Findings find_compiler_warnings(const Evidence& evidence);

/// It only warns, since the measured case was right.
Findings find_fragility(const Experiment& experiment, const Evidence& evidence);

/// A row whose status is settled and whose metrics are derived, with what stands around it.
struct Standing {
  const Result& row;
  const Experiment& experiment;
  const Card* card;  // Null on the host.
  Rows one_case;     // The row and its rivals.
};

// These doubt a time, or say why it is long.

Findings find_debug_build(const Standing& standing);
Findings find_timing_flaws(const Standing& standing);
Findings find_unsteady_time(const Standing& standing);
Findings find_slow_sites(const Standing& standing);

/// The row's cause must be known by now.
Findings find_slow_kernels(const Standing& standing);

/// What the incident that ended a variant means for its row.
Status status_after(const Incident& failure);
std::string message_after(const Incident& failure);

// What several rules share.

/// In sentences.
std::string describe_complaint(const Complaint& complaint);

/// What the facts suggest; nothing is guessed without them.
std::string remedy_for_complaint(const Complaint& complaint, const ProgramTrace& trace,
                                 bool matters);

/// For the limit that the text says a launch has passed. Empty if it names none.
std::string remedy_for_shape(const std::string& text);

/// An empty one if there is none.
inline const ProgramTrace& trace_in(const Evidence& evidence) {
  static const ProgramTrace none;
  return evidence.program && evidence.program->trace ? *evidence.program->trace : none;
}

inline std::string time_text(double seconds) {
  return format_quantity(seconds, Unit::seconds);
}

inline Finding finding_at(const SourceLine& place, FindingKind kind, Severity severity,
                          std::string message, std::string remedy) {
  return {.kind = kind,
          .severity = severity,
          .message = std::move(message),
          .remedy = std::move(remedy),
          .origin = Origin::trace,
          .file = place.file,
          .line = place.line,
          .source = place.source,
          .excerpt = place.excerpt};
}

/// "cudaErrorInvalidValue (invalid argument)", without the advice that follows it.
inline std::string name_of_error(const std::string& explanation) {
  return explanation.substr(0, explanation.find(").") + 1);
}

/// That advice. Empty if there is none.
inline std::string advice_in(const std::string& explanation) {
  return trimmed(
      explanation.substr(std::min(name_of_error(explanation).size() + 1, explanation.size())));
}

}  // namespace culab
