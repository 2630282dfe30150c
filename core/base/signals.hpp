// Ctrl-C and its kin.
#pragma once

#include <stdexcept>

namespace culab::os {

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, which every wait looks at.
void catch_interruptions();

bool interrupted();
void throw_if_interrupted();

}  // namespace culab::os
