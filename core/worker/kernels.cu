#include "worker/kernels.hpp"

namespace culab {
namespace {

constexpr unsigned block = 512;

__device__ unsigned never_written;

__device__ unsigned long long nanoseconds() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void culab_gate(GateFlags* flags, unsigned long long patience_ns) {
  const auto start = nanoseconds();
  while (flags->open == 0) {
    if (nanoseconds() - start > patience_ns) {
      flags->gave_up = 1;
      return;
    }
  }
}

__global__ void culab_end_mark() {}
__global__ void culab_empty() {}

__global__ void culab_spin(long long clocks) {
  for (const long long start = clock64(); clock64() - start < clocks;) continue;
}

/// The store never happens, since the data are zeros, but the compiler cannot know that.
__global__ void culab_read_all(const uint4* data, std::size_t count) {
  unsigned any = 0;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * block + threadIdx.x; i < count;
       i += std::size_t{gridDim.x} * block) {
    const uint4 four = data[i];
    any |= four.x | four.y | four.z | four.w;
  }
  if (any != 0) never_written = any;
}

__global__ void culab_fill_shared(unsigned word, unsigned count) {
  extern __shared__ unsigned shared[];
  for (unsigned i = threadIdx.x; i < count; i += block)
    static_cast<volatile unsigned*>(shared)[i] = word;
}

/// Four blocks for each multiprocessor, so that none goes without.
unsigned covering_grid() {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  return 4 * multiprocessors;
}

}  // namespace

cudaError_t launch_gate(GateFlags* flags, double patience, cudaStream_t stream) {
  culab_gate<<<1, 1, 0, stream>>>(flags, static_cast<unsigned long long>(1e9 * patience));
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

cudaError_t launch_spin(long long clocks, cudaStream_t stream) {
  culab_spin<<<1, 1, 0, stream>>>(clocks);
  return cudaGetLastError();
}

cudaError_t launch_read_all(const void* zeros, std::size_t bytes, cudaStream_t stream) {
  culab_read_all<<<covering_grid(), block, 0, stream>>>(static_cast<const uint4*>(zeros),
                                                        bytes / sizeof(uint4));
  return cudaGetLastError();
}

cudaError_t launch_fill_shared(unsigned char byte, cudaStream_t stream) {
  int bytes = 0;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  cudaFuncSetAttribute(culab_fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  culab_fill_shared<<<covering_grid(), block, bytes, stream>>>(byte * 0x01010101U,
                                                               bytes / sizeof(unsigned));
  return cudaGetLastError();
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
