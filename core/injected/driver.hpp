// The library's own calls to the driver, which the program has loaded by then.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace culab::injected {

/// Null if this driver lacks it. Functions that older headers lack are found by name.
template <class Function>
Function* find_in_driver(const char* name) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(::dlsym(driver, name));
}

#define DRIVER(function) culab::injected::find_in_driver<decltype(function)>(#function)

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
