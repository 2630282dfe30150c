// Calls to the driver, which is loaded by then. Linking it would keep culab from starting without.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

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

/// Where one of a kernel's parameters lies among its arguments, in bytes.
struct ParameterSlot {
  std::size_t offset = 0, size = 0;
};

/// Nothing if the driver is older than CUDA 12.4, and cannot say.
inline std::optional<std::vector<ParameterSlot>> parameter_slots_of(CUfunction function) {
  const auto describe =
      find_in_driver<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
          "cuFuncGetParamInfo");
  if (describe == nullptr) return std::nullopt;
  std::vector<ParameterSlot> slots;
  for (ParameterSlot slot;
       describe(function, slots.size(), &slot.offset, &slot.size) == CUDA_SUCCESS;)
    slots.push_back(slot);
  return slots;
}

}  // namespace culab
