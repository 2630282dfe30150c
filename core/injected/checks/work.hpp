// A call of the driver that gives a stream work, and the memory that the work uses.
//
// This folder serves the check runs that are neither traced nor under a tool. It sees only the
// driver's calls, which the runtime's come down to.
#pragma once

#include <cuda.h>
#include <cupti_callbacks.h>

#include <optional>
#include <string>
#include <vector>

namespace culab::injected {

/// What CUDA knows of an address. Pageable memory has no bytes.
struct Allocation {
  std::uint64_t start = 0, bytes = 0;
  bool host_sees = false;  // It is pinned or managed.
};

Allocation allocation_at(std::uint64_t address);

struct MemoryUse {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;  // 0 for a kernel's pointer, whose reach is unknown.
  bool writes = false;      // Of a kernel: it may.
  bool in_struct = false;   // Then it may be no pointer at all.
  Allocation allocation;
};

enum class WorkKind : std::uint8_t { kernel, graph, copy, fill, free, host_function, other };

struct StreamWork {
  WorkKind kind = WorkKind::other;
  CUstream stream = nullptr;  // Never null: a default stream has its special handle.
  bool blocking = false;      // The call is not an Async one.
  const char* symbol = nullptr;

  /// It asks the driver about each address.
  [[nodiscard]] std::vector<MemoryUse> uses() const;
  [[nodiscard]] std::string describe() const;  // "the kernel", without its name.

  std::vector<MemoryUse> ranges;  // Of a copy or the like, as its call gives them.
  CUfunction kernel = nullptr;
  void** arguments = nullptr;
};

/// A call's parameters, all of which take a word each in the functions that are read this way.
inline std::uint64_t word_of(const CUpti_CallbackData& call, std::size_t index) {
  return static_cast<const std::uint64_t*>(call.functionParams)[index];
}

CUstream stream_in(const CUpti_CallbackData& call, std::size_t index);

/// `function` is the plain name of the call.
std::optional<StreamWork> read_work(std::string_view function, const CUpti_CallbackData& call);

}  // namespace culab::injected
