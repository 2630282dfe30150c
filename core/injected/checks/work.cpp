#include "injected/checks/work.hpp"

#include <cupti.h>
#include <cxxabi.h>

#include <array>
#include <cstring>
#include <memory>

#include "capture/symbols.hpp"
#include "injected/calls.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_struct_bytes = 512;
constexpr std::uint64_t least_address = std::uint64_t{1} << 32;

CUstream resolve(CUstream stream, const CUpti_CallbackData& call) {
  if (stream != nullptr) return stream;
  const std::string_view name = call.functionName;
  return name.ends_with("_ptsz") || name.ends_with("_ptds") ? CU_STREAM_PER_THREAD
                                                            : CU_STREAM_LEGACY;
}

/// For each parameter in the kernel's signature, if its symbol has one.
std::vector<bool> find_const_pointers(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  std::vector<bool> is_const;
  for (const std::string& type : capture::parameter_types_in(demangled ? demangled.get() : ""))
    is_const.push_back(type.ends_with("const*"));
  return is_const;
}

std::vector<MemoryUse> find_pointers(const StreamWork& work) {
  if (work.arguments == nullptr) return {};
  const std::vector<bool> is_const = find_const_pointers(work.symbol);
  std::vector<MemoryUse> uses;
  for (std::size_t index = 0; const std::size_t size = size_of_argument(work.kernel, index);
       ++index) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at + sizeof word <= std::min(size, most_struct_bytes);
         at += sizeof word) {
      std::memcpy(&word, static_cast<const char*>(work.arguments[index]) + at, sizeof word);
      if (word < least_address) continue;
      uses.push_back({.address = word,
                      .writes = index >= is_const.size() || !is_const[index],
                      .in_struct = size > sizeof word});
    }
  }
  return uses;
}

StreamWork read_launch(std::string_view function, const CUpti_CallbackData& call) {
  StreamWork work{.kind = WorkKind::kernel,
                  .symbol = call.symbolName != nullptr ? call.symbolName : ""};
  const auto take = [&](const auto& launch, CUstream stream) {
    work.stream = resolve(stream, call);
    work.kernel = launch.f;
    work.arguments = launch.kernelParams;
  };
  if (function == "cuLaunchKernelEx") {
    const auto& launch = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
    take(launch, launch.config->hStream);
  } else {
    const auto& launch = *static_cast<const cuLaunchCooperativeKernel_params*>(call.functionParams);
    take(launch, launch.hStream);
  }
  return work;
}

/// From the first row to the last.
std::vector<MemoryUse> ranges_of_rows(const auto& copy, std::size_t rows) {
  const auto range = [&](CUmemorytype type, const void* host, CUdeviceptr device, std::size_t pitch,
                         std::size_t x, std::size_t y, bool writes) {
    const std::uint64_t start =
        type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device;
    if (type == CU_MEMORYTYPE_ARRAY || rows == 0) return MemoryUse{};
    return MemoryUse{start + y * pitch + x, (rows - 1) * pitch + copy.WidthInBytes, writes};
  };
  return {range(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy.dstXInBytes,
                copy.dstY, true),
          range(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcPitch, copy.srcXInBytes,
                copy.srcY, false)};
}

}  // namespace

Allocation allocation_at(std::uint64_t address) {
  Allocation allocation;
  unsigned type = 0, managed = 0;
  std::array questions{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                       CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, questions.size()> answers{&type, &managed, &allocation.start,
                                              &allocation.bytes};
  static const auto ask = DRIVER(cuPointerGetAttributes);
  if (ask(questions.size(), questions.data(), answers.data(), address) != CUDA_SUCCESS || type == 0)
    return {};
  allocation.host_sees = type == CU_MEMORYTYPE_HOST || managed != 0;
  return allocation;
}

std::vector<MemoryUse> StreamWork::uses() const {
  std::vector<MemoryUse> all = kind == WorkKind::kernel ? find_pointers(*this) : ranges;
  for (MemoryUse& use : all) {
    use.allocation = allocation_at(use.address);
    if (kind == WorkKind::free) use.bytes = std::max<std::uint64_t>(1, use.allocation.bytes);
  }
  return all;
}

std::string StreamWork::describe() const {
  constexpr std::array names{"the kernel",    "the graph",         "the copy", "the memset",
                             "cudaFreeAsync", "the host function", "the call"};
  return names.at(static_cast<std::size_t>(kind));
}

CUstream stream_in(const CUpti_CallbackData& call, std::size_t index) {
  return resolve(reinterpret_cast<CUstream>(word_of(call, index)), call);
}

std::optional<StreamWork> read_work(std::string_view function, const CUpti_CallbackData& call) {
  const bool async = function.ends_with("Async");
  if (async) function.remove_suffix(std::strlen("Async"));
  const auto is = [&](auto... names) { return ((function == names) || ...); };
  const auto word = [&](std::size_t index) { return word_of(call, index); };
  const auto always_async = [&](WorkKind kind, std::size_t stream) {
    return StreamWork{kind, stream_in(call, stream)};
  };
  const auto on_ranges = [&](WorkKind kind, std::size_t stream, std::vector<MemoryUse> ranges) {
    return StreamWork{.kind = kind,
                      .stream = async ? stream_in(call, stream) : resolve(nullptr, call),
                      .blocking = !async,
                      .ranges = std::move(ranges)};
  };

  if (is("cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"))
    return read_launch(function, call);
  if (is("cuGraphLaunch")) return always_async(WorkKind::graph, 1);
  if (is("cuLaunchHostFunc", "cuStreamAddCallback"))
    return always_async(WorkKind::host_function, 0);
  if (is("cuMemFree") && async) return on_ranges(WorkKind::free, 1, {{word(0), 0, true}});
  if (is("cuMemPrefetch"))
    return always_async(
        WorkKind::other,
        std::string_view(call.functionName).find("_v2") == std::string_view::npos ? 3 : 4);
  if (is("cuMemcpy", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD"))
    return on_ranges(WorkKind::copy, 3, {{word(0), word(2), true}, {word(1), word(2)}});
  if (is("cuMemcpyPeer"))
    return on_ranges(WorkKind::copy, 5, {{word(0), word(4), true}, {word(2), word(4)}});
  if (is("cuMemcpy2D", "cuMemcpy2DUnaligned")) {
    const auto& copy = *reinterpret_cast<const CUDA_MEMCPY2D*>(word(0));
    return on_ranges(WorkKind::copy, 1, ranges_of_rows(copy, copy.Height));
  }
  if (is("cuMemcpy3D")) {
    const auto& copy = *reinterpret_cast<const CUDA_MEMCPY3D*>(word(0));
    return on_ranges(WorkKind::copy, 1, ranges_of_rows(copy, copy.Height * copy.Depth));
  }
  if (!function.starts_with("cuMemsetD")) return std::nullopt;
  if (function.starts_with("cuMemsetD2D"))
    return on_ranges(WorkKind::fill, 5, {{word(0), word(1) * word(4), true}});
  const std::uint64_t element = is("cuMemsetD8") ? 1 : is("cuMemsetD16") ? 2 : 4;
  return on_ranges(WorkKind::fill, 3, {{word(0), word(2) * element, true}});
}

}  // namespace culab::injected
