// The configs that stand for a command line without one.
#pragma once

#include "model/program.hpp"

namespace culab::config {

/// The text of a config that runs a plugin with its defaults.
std::string config_for_plugin(const std::string& name_or_path);

/// The same for one program, with its arguments and input.
std::string config_for_program(const Program& program);

}  // namespace culab::config
