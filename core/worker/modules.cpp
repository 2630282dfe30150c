#include "worker/modules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "trace/driver.hpp"
#include "worker/failure.hpp"

namespace culab {
namespace {

constexpr std::size_t most_modules = 256;

/// The runtime and the driver give their errors the same numbers.
cudaError_t as_error(CUresult result) {
  return static_cast<cudaError_t>(result);
}

std::optional<std::vector<std::uint64_t>> argument_sizes_of(CUfunction function) {
  const auto slots = parameter_slots_of(function);
  if (!slots) return std::nullopt;
  std::vector<std::uint64_t> sizes;
  for (const ParameterSlot& slot : *slots) sizes.push_back(slot.size);
  return sizes;
}

[[noreturn]] void refuse_unbuilt(const BuiltKernel& kernel) {
  throw Failure(kernel.skipped ? Symptom::cannot_run : Symptom::not_compiled, kernel.problem);
}

[[noreturn]] void refuse_launch(CUresult result, const culab_launch& request) {
  throw Failure(
      Symptom::gave_up,
      fmt::format("a launch of {} blocks of {} threads{}", fmt::join(request.grid, " × "),
                  fmt::join(request.block, " × "),
                  request.shared_bytes == 0
                      ? ""
                      : fmt::format(", with {} bytes of shared memory", request.shared_bytes)),
      result == CUDA_ERROR_INVALID_VALUE ? cudaErrorInvalidConfiguration : as_error(result));
}

}  // namespace

Modules::Function& Modules::load(const BuiltKernel& kernel) {
  const std::pair key(kernel.file, kernel.symbol);
  if (const auto known = functions_.find(key); known != functions_.end()) return known->second;
  if (!kernel.problem.empty()) refuse_unbuilt(kernel);

  if (!modules_.contains(kernel.file)) {
    CUmodule module = nullptr;
    check(as_error(DRIVER(cuModuleLoad)(&module, kernel.file.c_str())), "loading a kernel");
    modules_[kernel.file] = module;
  }
  Function function;
  check(as_error(DRIVER(cuModuleGetFunction)(&function.handle, modules_[kernel.file],
                                             kernel.symbol.c_str())),
        "loading a kernel");
  function.argument_sizes = argument_sizes_of(function.handle);
  return functions_[key] = function;
}

void Modules::launch(const BuiltKernel& kernel, const culab_launch& request) {
  Function& function = load(kernel);
  const std::span given(request.argument_sizes, request.argument_count);
  if (function.argument_sizes && !std::ranges::equal(given, *function.argument_sizes)) {
    throw Failure(
        Symptom::gave_up,
        fmt::format("The kernel takes arguments of ({}) bytes, and was given ({}). Arguments are "
                    "not converted, so give each exactly the type of the kernel's parameter.",
                    fmt::join(*function.argument_sizes, ", "), fmt::join(given, ", ")));
  }

  if (request.shared_bytes > function.shared_bytes) {
    const CUresult result = DRIVER(cuFuncSetAttribute)(
        function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        static_cast<int>(std::min<std::uint64_t>(request.shared_bytes, INT32_MAX)));
    if (result != CUDA_SUCCESS) refuse_launch(result, request);
    function.shared_bytes = request.shared_bytes;
  }
  static auto* const launch_kernel = DRIVER(cuLaunchKernel);
  const auto &grid = request.grid, &block = request.block;
  const CUresult result = launch_kernel(
      function.handle, grid[0], grid[1], grid[2], block[0], block[1], block[2],
      static_cast<unsigned>(request.shared_bytes), static_cast<CUstream>(request.stream),
      const_cast<void**>(request.arguments), nullptr);
  if (result != CUDA_SUCCESS) refuse_launch(result, request);
}

void Modules::trim() {
  if (modules_.size() < most_modules) return;
  for (const auto& [file, module] : modules_) DRIVER(cuModuleUnload)(module);
  *this = {};
}

}  // namespace culab
