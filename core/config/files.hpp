// The files that an experiment's parameters name.
#pragma once

#include "config/config.hpp"
#include "config/read.hpp"

namespace culab::config {

/// Gives the step each file's path and its experiment each one's digest. `experiment` is its node.
void find_files(const Node& experiment, const FindFile& find_file, Step& step, Mistakes& mistakes);

}  // namespace culab::config
