// Keeps compilers and measurements apart, since compilers at work can add a tenth to a time.
#pragma once

#include <shared_mutex>

namespace culab {

/// Held alone by whoever compiles while cases run. The cores are the whole process's, so it is too.
inline std::shared_mutex& compilers_at_work() {
  static std::shared_mutex mutex;
  return mutex;
}

/// Nothing compiles while this is held. Its holder must not build.
[[nodiscard]] inline std::shared_lock<std::shared_mutex> keep_quiet() {
  return std::shared_lock(compilers_at_work());
}

}  // namespace culab
