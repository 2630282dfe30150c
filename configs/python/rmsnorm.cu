// RMSNorm with a block for each row. The row is read twice, but the second time it comes from L1.

#include <cuda_bf16.h>

constexpr int threads = 256, lanes = 32, per_load = 8;

struct alignas(16) Eight {
  __nv_bfloat16 values[per_load];
};

/// Gives every thread the sum over the block.
__device__ float sum_over_block(float value) {
  __shared__ float of_warps[threads / lanes];
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % lanes == 0) of_warps[threadIdx.x / lanes] = value;
  __syncthreads();
  float sum = 0;
  for (const float part : of_warps) sum += part;
  return sum;
}

__global__ void normalise_rows(const Eight* x, const Eight* w, Eight* out, unsigned width,
                               float epsilon) {
  const unsigned loads = width / per_load;
  const size_t start = size_t{blockIdx.x} * loads;

  float squares = 0;
  for (unsigned i = threadIdx.x; i < loads; i += threads) {
    const Eight loaded = x[start + i];
    for (const float value : loaded.values) squares += value * value;
  }
  const float scale = rsqrtf(sum_over_block(squares) / static_cast<float>(width) + epsilon);

  for (unsigned i = threadIdx.x; i < loads; i += threads) {
    const Eight loaded = x[start + i], weights = w[i];
    Eight result;
    for (int k = 0; k < per_load; ++k)
      result.values[k] =
          __bfloat162float(loaded.values[k]) * scale * __bfloat162float(weights.values[k]);
    out[start + i] = result;
  }
}
