// The host's side of the steps for Hopper.
#pragma once

#include <dlfcn.h>

#include <culab/plugin.cuh>

#include "specialised.cuh"
#include "wgmma.cuh"

namespace hopper {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
static __device__ bool has_instructions = true;
#else
static __device__ bool has_instructions = false;
#endif

/// Skips the variant unless it can run.
inline void require_support(const Product<__nv_bfloat16>& p) {
  static const bool is_supported = [] {
    bool answer = false;
    culab::check(cudaMemcpyFromSymbol(&answer, has_instructions, sizeof answer));
    return answer;
  }();
  if (!is_supported)
    culab::skip("It needs a Hopper card, such as the H100, and a build for sm_90a.");
  if (p.k % 8 != 0 || p.n % 8 != 0)
    culab::skip("The rows of A and B must be multiples of 16 bytes long.");
}

/// A box is 128 bytes wide.
template <class T>
CUtensorMap map_of(const T* matrix, cuuint64_t rows, cuuint64_t columns, cuuint32_t rows_of_box) {
  // Linking the driver would keep the plugin from loading where there is none.
  static auto* const encode = reinterpret_cast<decltype(cuTensorMapEncodeTiled)*>(
      dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuTensorMapEncodeTiled"));
  const cuuint64_t extents[]{columns, rows}, row_bytes[]{columns * sizeof(T)};
  const cuuint32_t box[]{128 / sizeof(T), rows_of_box}, steps[]{1, 1};
  CUtensorMap map;
  const CUresult result = encode(
      &map, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2,
      const_cast<T*>(matrix), extents, row_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  culab::require(result == CUDA_SUCCESS, "The driver refused a tensor map.");
  return map;
}

inline Maps maps_of(const Product<__nv_bfloat16>& p) {
  return {map_of(p.a, p.m, p.k, BM), map_of(p.b, p.k, p.n, BK), map_of(p.c, p.m, p.n, box_rows)};
}

/// More than 48 KiB of shared memory must be asked for.
template <class SharedMemory>
void launch(auto kernel, dim3 grid, int threads, unsigned cluster, cudaStream_t stream,
            const auto&... arguments) {
  culab::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    sizeof(SharedMemory)));
  cudaLaunchAttribute shape{cudaLaunchAttributeClusterDimension};
  shape.val.clusterDim = {cluster, 1, 1};
  const cudaLaunchConfig_t config{grid, dim3(threads), sizeof(SharedMemory), stream, &shape, 1};
  culab::check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

inline dim3 grid_of_tiles(const Product<__nv_bfloat16>& p) {
  return {culab::blocks(p.n, BN), culab::blocks(p.m, BM)};
}

inline void run_wgmma(const Product<__nv_bfloat16>& p, cudaStream_t stream) {
  require_support(p);
  launch<TwoStages>(multiply_with_wgmma, grid_of_tiles(p), summing_threads, 1, stream, p);
}

inline void run_tma(const Product<__nv_bfloat16>& p, cudaStream_t stream) {
  require_support(p);
  launch<Ring>(multiply_with_tma, grid_of_tiles(p), summing_threads, 1, stream, maps_of(p), p);
}

/// With a block for each multiprocessor.
template <int CLUSTER>
void run_specialised(const Product<__nv_bfloat16>& p, cudaStream_t stream) {
  require_support(p);
  int multiprocessors = 0;
  culab::check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  launch<Pipeline>(multiply_specialised<CLUSTER>, multiprocessors / CLUSTER * CLUSTER,
                   specialised_threads, CLUSTER, stream, maps_of(p), p);
}

}  // namespace hopper
