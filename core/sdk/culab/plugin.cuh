// The culab SDK: all that a plugin needs. docs/sdk.md is its reference.
//
// It only translates to the C interface. Guards, comparison and timing live in the worker, so that
// their fixes reach plugins that are already built.
#pragma once

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#error "nvcc 12.0 drops initializers such as {.value = 1, .max = 9}. Install CUDA 12.1 or later."
#endif

#include <cuda_runtime.h>
#include <culab/abi.h>
#include <culab/case.cuh>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace culab {

// ---- Helpers for kernels and launches ----

/// This thread's number in a one-dimensional grid, in 64 bits.
__device__ inline std::size_t thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// Enough blocks to cover `items`. Too many for a grid gives a launch error, never a short grid.
constexpr unsigned blocks(std::size_t items, std::size_t items_per_block) {
  const std::size_t count = (items + items_per_block - 1) / items_per_block;
  return count > UINT32_MAX ? UINT32_MAX : static_cast<unsigned>(count);
}

// ---- The entry point ----

#define CULAB_DETAIL_QUOTE(...) #__VA_ARGS__
#define CULAB_DETAIL_TEXT(...) CULAB_DETAIL_QUOTE(__VA_ARGS__)

namespace detail {
template <class T>
struct List {
  std::vector<T> items;
  std::vector<const T*> pointers;

  const T* const* seal() {
    for (const T& item : items) pointers.push_back(&item);
    return pointers.data();
  }
};

template <class = void>
__global__ void probe_kernel() {}

inline std::int32_t load_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe_kernel<>);
}

class Descriptor {
 public:
  template <class... Declaration>
  Descriptor(const char* name, const char* summary, void (*run)(const culab_host*),
             const Declaration&... declarations) {
    plugin.size = sizeof plugin;
    plugin.version = CULAB_ABI_VERSION;
    plugin.name = name;
    plugin.summary = summary;
    plugin.run = run;
    plugin.load_code = load_code;
#ifdef CULAB_SOURCE_DIGEST
    plugin.source_digest = CULAB_SOURCE_DIGEST;
#endif
#ifdef __NVCC__
    plugin.compiler = "nvcc " CULAB_DETAIL_TEXT(__CUDACC_VER_MAJOR__) "." CULAB_DETAIL_TEXT(
        __CUDACC_VER_MINOR__) ", host compiler " __VERSION__;
    plugin.architectures = CULAB_DETAIL_TEXT(__CUDA_ARCH_LIST__);
#endif
    plugin.flags = CULAB_SEEDED;
#if defined(__CUDACC_DEBUG__) || !defined(__OPTIMIZE__)
    plugin.flags |= CULAB_DEBUG_BUILD;
#endif
    (add(declarations), ...);
    plugin.params = params_.seal();
    plugin.param_count = params_.items.size();
    plugin.variants = variants_.seal();
    plugin.variant_count = variants_.items.size();
    plugin.metrics = metrics_.seal();
    plugin.metric_count = metrics_.items.size();
    plugin.kernels = kernels_.seal();
    plugin.kernel_count = kernels_.items.size();
  }

  culab_plugin plugin{};

 private:
  culab_param& param(std::uint32_t type, const char* name, const char* help) {
    return params_.items.emplace_back(culab_param{sizeof(culab_param), type, name, help, nullptr, 0,
                                                  0, 0, 0, 0, 0, 0, nullptr, 0});
  }

  void add(const Int& declared) {
    culab_param& added = param(CULAB_INTEGER, declared.name, declared.help);
    added.integer = declared.range.value;
    added.integer_min = declared.range.min;
    added.integer_max = declared.range.max;
    added.multiple_of = declared.range.multiple_of;
    added.unit = declared.range.unit;
  }

  void add(const Real& declared) {
    culab_param& added = param(CULAB_REAL, declared.name, declared.help);
    added.real = declared.range.value;
    added.real_min = declared.range.min;
    added.real_max = declared.range.max;
    added.multiple_of = declared.range.multiple_of;
    added.unit = declared.range.unit;
  }

  void add(const Flag& flag) { param(CULAB_FLAG, flag.name, flag.help).integer = flag.value; }

  void add(const Choice& choice) {
    param(CULAB_CHOICE, choice.name, choice.help).choices = choice.choices;
  }

  void add(const Text& text) { param(CULAB_TEXT, text.name, text.help).text = text.value; }
  void add(const File& file) { param(CULAB_FILE, file.name, file.help); }

  void add(const Variant& variant) {
    const std::uint64_t flags = variant.chosen == on_request ? CULAB_ON_REQUEST : 0;
    variants_.items.push_back(
        {sizeof(culab_variant), variant.side, variant.name, variant.help, flags});
  }

  void add(const Metric& metric) {
    metrics_.items.push_back({sizeof(culab_metric), metric.unit, metric.name, metric.help});
  }

  void add(const Kernel& kernel) { kernels_.items.push_back(detail::describe(kernel)); }

  void add(FreshProcess /*unused*/) { plugin.flags |= CULAB_FRESH_PROCESS; }
  void add(AlignedBuffers /*unused*/) { plugin.flags |= CULAB_ALIGNED_BUFFERS; }

  List<culab_param> params_;
  List<culab_variant> variants_;
  List<culab_metric> metrics_;
  List<culab_kernel> kernels_;
};

template <void (*run)(Case&)>
void run_case(const culab_host* host) {
  Case current(*host);
  contain(*host, [&] { run(current); });
}
}  // namespace detail
}  // namespace culab

/// Ends a plugin: its name, a line about it, its `run` function, then all that it declared.
#define CULAB_EXPERIMENT(name, summary, run, ...)                  \
  extern "C" const culab_plugin* culab_entry() {                   \
    static const culab::detail::Descriptor culab_descriptor(       \
        name, summary, culab::detail::run_case<run>, __VA_ARGS__); \
    return &culab_descriptor.plugin;                               \
  }
