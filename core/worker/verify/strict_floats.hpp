// Keeps the verifier's arithmetic exact, whatever a plugin has done to the process.
#pragma once

#include <cfenv>

namespace culab {

/// While it lives, arithmetic is IEEE's. A plugin may have set the processor to take tiny numbers
/// for zero, which would make a comparison pass that should not.
class StrictFloats {
 public:
  StrictFloats() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  StrictFloats(const StrictFloats&) = delete;
  StrictFloats& operator=(const StrictFloats&) = delete;
  ~StrictFloats() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

}  // namespace culab
