// What a stored config gave to its programs, which results do not hold anywhere else.
#pragma once

#include "model/program_inputs.hpp"
#include "model/run.hpp"

namespace culab::config {

/// By the names of the run's experiments. Empty if the run's config cannot be read.
std::map<std::string, ProgramInputs> read_program_inputs(const Run& run);

}  // namespace culab::config
