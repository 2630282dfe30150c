// The keeper's side of one run; order.hpp says what a keeper is.
#pragma once

#include "base/files.hpp"

namespace culab::fence {

/// Takes an order from the socket, runs it on this process's three streams, and returns when all
/// its processes have ended or been released.
void keep(const os::Descriptor& socket);

}  // namespace culab::fence
