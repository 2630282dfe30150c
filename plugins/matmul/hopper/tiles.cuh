// What all of the steps for Hopper share. A block computes 128 by 256 of C, and each of its two
// warpgroups keeps 64 of those rows in its registers.
#pragma once

#include <cuda_bf16.h>

#include "../product.cuh"
#include "instructions.cuh"

namespace hopper {

constexpr int BM = 128, BN = 256, BK = 64;
constexpr int warpgroup = 128, rows_of_group = 64, summing_threads = BM / rows_of_group * warpgroup;
constexpr int strip = 64, strips = BN / strip;  // A strip of bf16 is 128 bytes wide.

/// One step along k. In each row, the eight pieces of 16 bytes are "swizzled": piece i is at place
/// i ^ row % 8. So the same piece of eight rows lies in different banks.
struct alignas(1024) Stage {
  __nv_bfloat16 a[BM][BK];
  __nv_bfloat16 b[strips][BK][strip];
};

template <class Layout>
__device__ Layout& shared_memory_as() {
  extern __shared__ __align__(1024) char dynamic_memory[];
  return *reinterpret_cast<Layout*>(dynamic_memory);
}

/// Returns at once, while the tensor cores work.
__device__ inline void start_products(Sums& sums, const Stage& stage) {
  const int first_row = threadIdx.x / warpgroup * rows_of_group;
  begin_batch();
#pragma unroll
  for (int d = 0; d < BK; d += 16)
    start_product(sums, describe_tile(&stage.a[first_row][d]),
                  describe_tile(&stage.b[0][d][0], sizeof stage.b[0]));
  end_batch();
}

/// A warp has 16 rows. In each 8 columns, a thread has two neighbours in one row, and two more 8
/// rows below.
__device__ inline void store_sums(const Sums& sums, const Product<__nv_bfloat16>& p, int top,
                                  int left) {
  const int lane = threadIdx.x % 32;
  const int row = top + threadIdx.x / 32 * 16 + lane / 4, column = left + lane % 4 * 2;
  float* corner = p.c + static_cast<std::size_t>(row) * p.n + column;
#pragma unroll
  for (int i = 0; i < BN / 2; i += 2) {
    const int down = i % 4 * 4, across = i / 4 * 8;
    if (row + down < p.m && column + across < p.n)
      *reinterpret_cast<float2*>(corner + down * p.n + across) = {sums.values[i],
                                                                  sums.values[i + 1]};
  }
}

}  // namespace hopper
