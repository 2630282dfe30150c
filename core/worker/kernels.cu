#include "worker/kernels.hpp"

#include "worker/failure.hpp"

namespace culab {
namespace {

constexpr unsigned grid = 2048, block = 256;
constexpr unsigned long long gate_patience_ns = 2'000'000;

__device__ Mismatches found;

__device__ unsigned long long nanoseconds() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void culab_gate(GateFlags* flags) {
  const auto start = nanoseconds();
  while (flags->open == 0) {
    if (nanoseconds() - start > gate_patience_ns) {
      flags->gave_up = 1;
      return;
    }
  }
}

__global__ void culab_end_mark() {}
__global__ void culab_empty() {}

template <class T>
__global__ void compare(Comparison comparison) {
  Mismatches mine;
  for (std::size_t i = blockIdx.x * block + threadIdx.x; i < comparison.count;
       i += std::size_t{grid} * block) {
    if (!comparison.passes<T>(i) && mine.count++ == 0) mine.first = i;
  }
  if (mine.count == 0) return;
  atomicAdd(&found.count, mine.count);
  atomicMin(&found.first, mine.first);
}

template <class T>
__global__ void poison(Comparison comparison) {
  for (std::size_t i = blockIdx.x * block + threadIdx.x; i < comparison.count;
       i += std::size_t{grid} * block) {
    comparison.poison<T>(i);
  }
}

}  // namespace

cudaError_t launch_gate(GateFlags* flags, cudaStream_t stream) {
  culab_gate<<<1, 1, 0, stream>>>(flags);
  return cudaGetLastError();
}

cudaError_t launch_end_mark(cudaStream_t stream) {
  culab_end_mark<<<1, 1, 0, stream>>>();
  return cudaGetLastError();
}

cudaError_t launch_empty(cudaStream_t stream) {
  culab_empty<<<1, 1, 0, stream>>>();
  return cudaGetLastError();
}

Mismatches compare_on_device(const Comparison& comparison) {
  Mismatches result;
  check(cudaMemcpyToSymbol(found, &result, sizeof result), "comparing the output");
  with_word(comparison.word, [&]<class T>(T) { compare<T><<<grid, block>>>(comparison); });
  check(cudaGetLastError(), "comparing the output");
  check(cudaMemcpyFromSymbol(&result, found, sizeof result), "comparing the output");
  return result;
}

void poison_on_device(const Comparison& comparison) {
  with_word(comparison.word, [&]<class T>(T) { poison<T><<<grid, block>>>(comparison); });
  check(cudaGetLastError(), "poisoning the output");
}

Strings worker_architectures() {
  Strings names;
#ifdef __CUDA_ARCH_LIST__
  for (const int number : {__CUDA_ARCH_LIST__})
    names.push_back("sm_" + std::to_string(number / 10));
#endif
  return names;
}

}  // namespace culab
