// Loads and launches the kernels that the runner has compiled from files of their own.
#pragma once

#include <cuda.h>
#include <culab/abi.h>

#include <map>
#include <optional>

#include "model/kernel_file.hpp"

namespace culab {

class Modules {
 public:
  /// The GPU must be open. Throws a Failure.
  void launch(const BuiltKernel& kernel, const culab_launch& request);

  /// In bytes, if the driver says. Throws as `launch` does.
  std::optional<std::vector<std::uint64_t>> argument_sizes(const BuiltKernel& kernel) {
    return load(kernel).argument_sizes;
  }

  /// Unloads them all if there are many. No variant may be under way.
  void trim();

 private:
  struct Function {
    CUfunction handle = nullptr;
    std::optional<std::vector<std::uint64_t>> argument_sizes;  // Older drivers do not say.
    std::uint64_t shared_bytes = 0;                            // That it has been allowed.
  };

  Function& load(const BuiltKernel& kernel);

  std::map<std::string, CUmodule> modules_;                            // By file.
  std::map<std::pair<std::string, std::string>, Function> functions_;  // By file and symbol.
};

}  // namespace culab
