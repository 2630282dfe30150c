// Tells the injected library's calls to CUDA from the program's.
#pragma once

namespace culab::injected {

/// While one lives, this thread's calls are not taken for the program's.
class OwnCalls {
 public:
  OwnCalls() { ++depth_; }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { --depth_; }

  static bool active() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

}  // namespace culab::injected
