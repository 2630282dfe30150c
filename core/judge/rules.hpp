// From what was seen of a program to its findings and status. docs/programs.md gives the rules.
// None of this reads a file or runs anything, so stored results can be judged again.
#pragma once

#include "model/run.hpp"

namespace culab {

using Findings = std::vector<Finding>;

/// Adds to the compiler's findings, puts the worst first, and fails the result if need be.
void judge_program(Result& result, const Card* card);

// Its parts. Causes come before their effects.

Findings find_failed_calls(const Observed& observed, const ProgramTrace& trace);
Findings find_bad_accesses(const Observed& observed, const std::vector<Diagnosis>& diagnoses);
Findings find_bad_ending(const Observed& observed);
Findings find_loose_ends(const Observed& observed, const ProgramTrace& trace);
Findings find_false_times(const ProgramTrace& trace);
Findings find_slow_sites(const ProgramTrace& trace, const Card* card);

inline std::string time_text(double seconds) {
  return format_quantity(seconds, Unit::seconds);
}

inline Finding finding_at(const SourceLine& place, FindingKind kind, Severity severity,
                          std::string message, std::string remedy) {
  return {kind,          severity,   std::move(message), std::move(remedy),
          Origin::trace, place.file, place.line,         place.source};
}

/// "cudaErrorInvalidValue (invalid argument)", without the advice that follows it.
inline std::string name_of_error(const std::string& explanation) {
  return explanation.substr(0, explanation.find(").") + 1);
}

/// That advice. Empty if there is none.
inline std::string advice_in(const std::string& explanation) {
  return trimmed(explanation.substr(name_of_error(explanation).size() + 1));
}

}  // namespace culab
