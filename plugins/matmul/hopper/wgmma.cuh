// Step 1. With mma.sync, each warp loads its fragments from shared memory into registers, and those
// loads were the limit. wgmma reads shared memory itself, once for four warps, and runs while the
// threads go on to fetch the next stage.
#pragma once

#include "tiles.cuh"

namespace hopper {

/// Copies rows of 128 bytes into a swizzled tile.
template <int ROWS>
__device__ void copy_rows(__nv_bfloat16 (&tile)[ROWS][strip], const __nv_bfloat16* matrix, int rows,
                          int columns, int top, int left) {
  constexpr int count = ROWS * 8 / summing_threads, gap = summing_threads / 8;
  const int row = threadIdx.x / 8, piece = threadIdx.x % 8;
  Piece pieces[count];
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const int y = top + row + i * gap, x = left + piece * 8;
    pieces[i] =
        y < rows && x < columns
            ? reinterpret_cast<const Piece&>(matrix[static_cast<std::size_t>(y) * columns + x])
            : Piece{};
  }
#pragma unroll
  for (int i = 0; i < count; ++i)
    reinterpret_cast<Piece&>(tile[row + i * gap][(piece ^ row % 8) * 8]) = pieces[i];
}

using TwoStages = Stage[2];

static __global__ void __launch_bounds__(summing_threads)
    multiply_with_wgmma(Product<__nv_bfloat16> p) {
  auto& stages = shared_memory_as<TwoStages>();
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;
  const auto fill = [&](Stage& stage, int depth) {
    copy_rows(stage.a, p.a, p.m, p.k, top, depth);
#pragma unroll
    for (int i = 0; i < strips; ++i) copy_rows(stage.b[i], p.b, p.k, p.n, depth, left + i * strip);
    publish_stores();
  };
  Sums sums;
  fill(stages[0], 0);
  for (int depth = 0, side = 0; depth < p.k; depth += BK, side ^= 1) {
    __syncthreads();
    start_products(sums, stages[side]);
    fill(stages[side ^ 1], depth + BK);
    wait_for_sums(sums);
  }
  store_sums(sums, p, top, left);
}

}  // namespace hopper
