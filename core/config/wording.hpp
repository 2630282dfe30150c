// The parts of a config that change no measurement: its title, description, questions and charts.
#pragma once

#include "config/config.hpp"

namespace culab::config {

/// Gives the run the config's title, description, questions and charts. No plugin is needed. Throws
/// UsageError if the config asks for other measurements, or has mistakes.
void take_wording_from(const Source& source, Run& run);

/// A stored config without what changes no measurement. Nothing if the text is no config.
std::optional<std::string> measured_part_of(const std::string& stored);

}  // namespace culab::config
