// The exception for a user's mistake.
#pragma once

#include <stdexcept>

namespace culab {

/// A mistake that the user can mend, found before anything ran. The message names the remedy.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace culab
