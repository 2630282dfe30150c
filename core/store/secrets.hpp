// Finds the values that must stay out of a report: keys, tokens, secrets and passwords, and Slurm's
// account and mail address. A value is known by its name.
#pragma once

#include "base/text.hpp"
#include "config/node.hpp"

namespace culab {

/// In a config, in the flags that change it, and in variables given as NAME=VALUE. The longest
/// come first.
Strings find_secrets(const config::Node& config, const Strings& options,
                     const Strings& environment);

}  // namespace culab
