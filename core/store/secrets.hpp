// Finds the values that must stay out of a report: keys, tokens, secrets and passwords, and Slurm's
// account and mail address. A value is known by its name.
#pragma once

#include "base/text.hpp"
#include "config/node.hpp"

namespace culab {

/// A shorter piece of a secret gives next to nothing away, and often stands in a text by chance.
constexpr std::size_t shortest_masked_piece = 3;

/// In a config, in the flags that change it, and in variables given as NAME=VALUE. Each line of a
/// secret is one too, since excerpts keep some lines and drop others. The longest come first.
Strings find_secrets(const config::Node& config, const Strings& options,
                     const Strings& environment);

}  // namespace culab
