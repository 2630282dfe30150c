// Compiles instances of one kernel file, many to a call of nvcc.
#pragma once

#include <functional>

#include "build/inputs.hpp"
#include "model/plugin.hpp"

namespace culab {

struct KernelBatch {
  os::Path source;
  os::Path folder;  // Where nvcc runs.
  Strings command;  // nvcc and its flags.

  /// All must have the same macros.
  std::vector<KernelInstance> instances;
};

/// A batch without instances, of the kernel with that index, for cards of those architectures.
KernelBatch batch_for(const KernelSources& sources, std::size_t kernel,
                      const std::vector<int>& architectures);

/// What nvcc would read if it compiled the batch's file now, with these macros.
CompilerInputs find_kernel_inputs(const KernelBatch& batch, const Params& macros);

/// `code` is a fat binary that holds the instance as `symbol`. If it is empty, `problem` says why.
struct CompiledInstance {
  std::string_view code;
  std::string symbol;
  std::string problem;
};

/// Calls `take` once with the index of each instance. One that does not compile costs only itself.
void compile_batch(const KernelBatch& batch,
                   const std::function<void(std::size_t, const CompiledInstance&)>& take);

}  // namespace culab
