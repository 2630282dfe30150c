// Calls to the driver, which is loaded by then. Linking it would keep culab from starting without.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace culab {

/// Null if this driver lacks it. Functions that older headers lack are found by name.
template <class Function>
Function* find_in_driver(const char* name) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(::dlsym(driver, name));
}

#define DRIVER(function) culab::find_in_driver<decltype(function)>(#function)

/// Throws std::runtime_error, in a clause, unless the result is success.
inline void require(CUresult result, const char* step) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  DRIVER(cuGetErrorName)(result, &name);
  throw std::runtime_error(std::string("CUDA gave ") + name + " while " + step);
}

}  // namespace culab
