// Verify, then time.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Runs each variant once and checks it, chooses the timer, then times those that passed.
void execute(Session& session);

}  // namespace culab
