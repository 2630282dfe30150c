// The config that a command line implies when it names a plugin or a program.
#pragma once

#include "base/text.hpp"

namespace culab::config {

std::string config_for_plugin(const std::string& name_or_path);

/// `words` are its arguments.
std::string config_for_program(const std::string& file, const Strings& words);

}  // namespace culab::config
