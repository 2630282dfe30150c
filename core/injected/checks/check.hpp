// What a check run does around the program's calls of the driver. Each kind has a file of its own.
#pragma once

#include <memory>

#include "injected/checks/work.hpp"

namespace culab::injected {

struct DriverCall {
  std::string_view function;  // Its plain name.
  const CUpti_CallbackData& data;
  std::optional<StreamWork> work;

  [[nodiscard]] bool is(auto... names) const { return ((function == names) || ...); }
  /// A parameter, and the word that the call has written through one.
  [[nodiscard]] std::uint64_t word(std::size_t index) const { return word_of(data, index); }
  [[nodiscard]] std::uint64_t result(std::size_t index) const {
    return *reinterpret_cast<const std::uint64_t*>(word(index));
  }
  [[nodiscard]] bool succeeded() const {
    return *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
  }
};

/// It is told of no call while a graph is being captured, when any call of its own would spoil
/// that. Several threads may call it at once.
class CallCheck {
 public:
  virtual ~CallCheck() = default;
  virtual void before(const DriverCall& /*call*/) {}
  virtual void after(const DriverCall& /*call*/) {}
};

/// Waits for each piece of work as it is given, and reports the pairs that nothing else orders.
std::unique_ptr<CallCheck> audit_order();

/// Keeps freed blocks from being handed out again, and reports work that is given one.
std::unique_ptr<CallCheck> audit_frees();

/// Overwrites device memory just before it is copied to the host.
std::unique_ptr<CallCheck> spoil_results();

std::unique_ptr<CallCheck> hold_stream(const char* order);
std::unique_ptr<CallCheck> poison_allocations();
std::unique_ptr<CallCheck> poison_shared_memory(const char* symbol);

/// Streams are numbered as they are first given work, and so alike in every run. A handle that is
/// destroyed and made again gets a new number. The legacy default stream is 0.
std::uint32_t number_of(CUstream stream);

/// True if the program's `query` has succeeded in time. A kernel may be waiting for the host, so
/// after one failure nothing is waited for.
bool wait_a_while(CUresult (*query)(void*), void* handle);

}  // namespace culab::injected
