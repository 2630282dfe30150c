// Judges a config's expectations on the rows of a run.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// Whether it failed in a way that an expectation asks for.
bool is_expected_failure(const Experiment& experiment, const Result& result);

/// On all the experiment's rows.
Judgement check_expectation(const Run& run, const Experiment& experiment,
                            const Expectation& expectation, Rows rows);

}  // namespace culab
