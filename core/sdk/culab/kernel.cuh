// Part of <culab/plugin.cuh>: kernels in files of their own, compiled for each set of values.
#pragma once

#include <cuda_runtime.h>
#include <culab/abi.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace culab {

struct Kernel {
  const char* file;         // From the folder of the plugin's source.
  const char* expression;   // "scale", or with parameters as template arguments: "sgemm<BM, BN>".
  const char* macros = "";  // The parameters that it takes as macros: "block_size_x, tile".
};

namespace detail {
/// Unwinds the plugin after the host has recorded why.
struct Stop {};

inline culab_kernel describe(const Kernel& kernel) {
  return {sizeof(culab_kernel), kernel.file, kernel.expression, kernel.macros};
}
}  // namespace detail

/// What `c[kernel]` gives.
class Launcher {
 public:
  Launcher(const culab_host& host, const Kernel& kernel)
      : host_(host), kernel_(detail::describe(kernel)) {}

  /// With this much dynamic shared memory, which may be more than 48 KiB.
  [[nodiscard]] Launcher with_shared(std::size_t bytes) const {
    Launcher other = *this;
    other.shared_bytes_ = bytes;
    return other;
  }

  /// Nothing converts the arguments: give each the very type that the kernel takes.
  template <class... Argument>
  void launch(dim3 grid, dim3 block, cudaStream_t stream, Argument... arguments) const {
    static_assert((std::is_trivially_copyable_v<Argument> && ...),
                  "a kernel's arguments are copied byte by byte");
    const void* const addresses[] = {&arguments..., nullptr};
    const std::uint64_t sizes[] = {sizeof(Argument)..., 0};
    const culab_launch launch{sizeof launch,
                              sizeof...(Argument),
                              &kernel_,
                              {grid.x, grid.y, grid.z},
                              {block.x, block.y, block.z},
                              shared_bytes_,
                              stream,
                              addresses,
                              sizes};
    if (host_.launch(host_.context, &launch) != 0) throw detail::Stop{};
  }

 private:
  const culab_host& host_;
  culab_kernel kernel_;
  std::size_t shared_bytes_ = 0;
};

}  // namespace culab
