// What the files of libculab-python.so share.
#pragma once

#include "python/interface.hpp"
#include "python/tensor_pool.hpp"
#include "worker/exported.hpp"

namespace culab::python {

/// The case that is under way.
struct Current {
  Session* session = nullptr;
  PythonCallbacks callbacks{};
  bool wants_host = false;            // The reference reads the host's copy of the inputs.
  std::optional<Poison> host_poison;  // For what the next call allocates on the host.
};

Current& current();
TensorPool& tensor_pool();

/// Does the work for the case that is under way, as `exported` does.
int for_python(const std::function<void(Session&)>& work) noexcept;

}  // namespace culab::python
