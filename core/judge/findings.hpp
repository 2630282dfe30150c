// The findings that follow from a result's timing and diagnoses, and the doubts on a result.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// Replaces those that analysis made before, and puts the worst first. `card` is null on the host.
void derive_findings(Result& result, const Card* card);

std::vector<Finding> worst_first(const std::vector<Finding>& findings);

/// A finding, and the rows that have one of its kind at its line. The first has this very one.
struct Sighting {
  const Finding* finding;
  std::vector<const Result*> rows;
};

/// The worst first, up to a limit.
std::vector<Sighting> distinct_findings(const View& view);

/// For what the sanitizer finds. Empty if there is no usual one.
std::string remedy_for(FindingKind kind);

/// Adds `debug_build` to a row that was timed, if its build calls for that.
void note_debug_build(const Experiment& experiment, Result& result);

/// Its remedy or, if the config accepts it, the reason.
std::string advice_for(const Finding& finding);

/// Makes notes of the warnings that the experiment accepts.
void apply_acceptances(const Experiment& experiment, Result& result);

}  // namespace culab
