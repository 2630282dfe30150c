// The outermost mapping of a config.
#pragma once

#include "base/text.hpp"
#include "config/node.hpp"

namespace culab::config {

inline const Strings top_keys{"title", "description", "experiments", "slurm"};

/// Without the keys that are there only to hold an anchor. One whose anchor nothing uses is a
/// mistake, since it may have lost its indent.
Node load_top_level(const std::string& bytes, Mistakes& mistakes);

}  // namespace culab::config
