// CUPTI's records of the GPU's work, without CUPTI's types.
#pragma once

#include <cstdint>

namespace culab {

/// A kernel, copy or memset, as the GPU did it. Times are in nanoseconds.
struct Record {
  std::uint64_t start = 0, end = 0;
  std::uint32_t order = 0;  // Of the call that asked for it. It rises with each call.
  std::uint32_t stream = 0;
  bool copy = false;
  std::uint64_t bytes = 0;  // Of a copy or a memset.
  std::uint64_t bytes_to_gpu = 0, bytes_to_host = 0;
  bool pageable = false;
  bool graph = false;
  const char* kernel = nullptr;  // Mangled; null for a copy or a memset.
  int grid[3]{}, block[3]{};
  int registers = 0;
  int shared_bytes = 0;
  int local_bytes = 0;  // Only the worker learns this.
};

}  // namespace culab
