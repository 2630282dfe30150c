// The one sign that sums up an experiment. The report shows it, and --strict goes by it.
#pragma once

#include "model/run.hpp"

namespace culab {

/// From the best to the worst.
enum class Grade : std::uint8_t {
  tick,         // Nothing was found, and every check of the chosen level ran.
  as_expected,  // All that was found is what the config expects.
  not_checked,
  warning,
  failed,
};

struct Graded {
  Grade grade = Grade::tick;
  std::string reason;  // For `not_checked` and `warning`, the first cause that fails --strict.
};

/// The run must have been judged.
Graded grade_of(const Run& run, const Experiment& experiment);
Graded grade_of(const Experiment& experiment, const Result& row);

/// The first that no expectation asks for, or null.
const Finding* find_unexpected_warning(const Experiment& experiment, const Result& row);

}  // namespace culab
