// Kernels that are right in a first run, on fresh memory or on ordinary inputs, and so pass a
// one-off program's test. An argument chooses between the slip and its fix.
#pragma once

#include <cfloat>
#include <culab/plugin.cuh>

constexpr unsigned threads = 256;

__device__ unsigned next_item[2];  // One queue for the slip, and one for the fix.

/// Threads take items from a queue until it is empty.
__global__ void fill_from_queue(float* out, std::size_t n, unsigned* next) {
  for (unsigned i = atomicAdd(next, 1); i < n; i = atomicAdd(next, 1)) out[i] = 1;
}

/// Each thread writes four elements.
__global__ void fill_in_fours(float* out, std::size_t n, bool with_tail) {
  const std::size_t i = culab::thread_index();
  for (int lane = 0; lane < 4 && i < n / 4; ++lane) out[4 * i + lane] = 1;
  if (with_tail && i < n % 4) out[n - 1 - i] = 1;
}

enum class Start : std::uint8_t { from_output, from_zero, from_lowest };

/// Each thread finds the largest of `rows` values in its column.
__global__ void column_maxima(const float* in, float* maxima, std::size_t rows, Start start) {
  float largest = start == Start::from_lowest ? -FLT_MAX : 0;
  if (start == Start::from_output) largest = maxima[threadIdx.x];
  for (std::size_t row = 0; row < rows; ++row)
    largest = fmaxf(largest, in[row * threads + threadIdx.x]);
  maxima[threadIdx.x] = largest;
}

/// One block counts the values of at least a half, in shared memory.
__global__ void count_large(const float* in, std::size_t n, unsigned* result, bool clear) {
  __shared__ unsigned count;
  if (clear && threadIdx.x == 0) count = 0;
  __syncthreads();
  for (std::size_t i = threadIdx.x; i < n; i += threads) {
    if (in[i] >= 0.5F) atomicAdd(&count, 1);
  }
  __syncthreads();
  if (threadIdx.x == 0) *result = count;
}

/// The column maxima again, kept in the row `work` on the way.
__global__ void fold_maxima(const float* in, float* work, float* maxima, std::size_t rows) {
  const unsigned column = threadIdx.x;
  work[column] = in[column];
  for (std::size_t row = 1; row < rows; ++row)
    work[column] = fmaxf(work[column], in[row * threads + column]);
  maxima[column] = work[column];
}
