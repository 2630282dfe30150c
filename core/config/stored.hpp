// Reads the config that a run has stored with its results. No plugin is needed.
#pragma once

#include "config/source.hpp"
#include "model/program_inputs.hpp"
#include "model/run.hpp"

namespace culab::config {

/// Gives the run the config's title, description, questions and charts. Throws UsageError if
/// the config asks for other measurements, or has mistakes.
void take_wording_from(const Source& source, Run& run);

/// Whether two runs ask for the same measurements, so that one may resume the other or be merged
/// with it. Their titles, descriptions, questions and Slurm settings may differ.
bool ask_the_same(const Run& left, const Run& right);

/// By the names of the run's experiments. Empty if the run's config cannot be read.
std::map<std::string, ProgramInputs> read_program_inputs(const Run& run);

}  // namespace culab::config
