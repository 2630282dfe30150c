// What ends a check run that the fence cannot let go on.
#pragma once

#include <stdexcept>

namespace culab::fence {

/// Its text completes "it tried to ...", and names the path or the address.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace culab::fence
