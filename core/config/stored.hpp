// Reads the config that a run has stored with its results. No plugin is needed.
#pragma once

#include "config/source.hpp"
#include "model/program_inputs.hpp"
#include "model/run.hpp"

namespace culab::config {

/// Gives the run the config's title, description, questions and charts. Throws UsageError if
/// the config asks for other measurements, or has mistakes.
void take_wording_from(const Source& source, Run& run);

/// A stored config without what changes no measurement. Nothing if the text is no config.
std::optional<std::string> measured_part_of(const std::string& stored);

/// By the names of the run's experiments. Empty if the run's config cannot be read.
std::map<std::string, ProgramInputs> read_program_inputs(const Run& run);

}  // namespace culab::config
