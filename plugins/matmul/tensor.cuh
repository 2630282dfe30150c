// The same tiles, but a whole warp multiplies 16 by 16 fragments of bf16 on the tensor cores.
#pragma once

#include <cuda_bf16.h>
#include <mma.h>

#include "product.cuh"

constexpr int tensor_tile = 128, tensor_threads = 256;

/// Only Ampere and later have these instructions. For older cards it is empty.
static __global__ void __launch_bounds__(tensor_threads, 2)
    multiply_on_tensor_cores([[maybe_unused]] Product<__nv_bfloat16> p) {
#if __CUDA_ARCH__ >= 800
  using namespace nvcuda::wmma;
  constexpr int tile = tensor_tile, BK = 32, F = 16;
  constexpr int loads = tile * BK / 8 / tensor_threads;
  constexpr int down = 4, across = 2;  // The fragments of a warp. Eight warps cover the tile.

  // The padding moves each row to other banks.
  __shared__ alignas(32) __nv_bfloat16 a_tile[2][tile][BK + 8], b_tile[2][BK][tile + 8];
  __shared__ alignas(32) float finished[tensor_threads / 32][F][F];
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = warp / 4 * down * F, column = warp % 4 * across * F;

  Piece next_a[loads], next_b[loads];
  const auto fetch = [&](int depth) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int at = (i * tensor_threads + threadIdx.x) * 8;
      next_a[i] = load_piece(p.a, p.m, p.k, top + at / BK, depth + at % BK);
      next_b[i] = load_piece(p.b, p.k, p.n, depth + at / tile, left + at % tile);
    }
  };

  fragment<accumulator, F, F, F, float> sums[down * across];
#pragma unroll
  for (auto& sum : sums) fill_fragment(sum, 0.0F);

  fetch(0);
  for (int depth = 0, side = 0; depth < p.k; depth += BK, side ^= 1) {
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int at = (i * tensor_threads + threadIdx.x) * 8;
      reinterpret_cast<Piece&>(a_tile[side][at / BK][at % BK]) = next_a[i];
      reinterpret_cast<Piece&>(b_tile[side][at / tile][at % tile]) = next_b[i];
    }
    __syncthreads();
    if (depth + BK < p.k) fetch(depth + BK);
#pragma unroll
    for (int d = 0; d < BK; d += F) {
      fragment<matrix_a, F, F, F, __nv_bfloat16, row_major> a;
      fragment<matrix_b, F, F, F, __nv_bfloat16, row_major> b[across];
#pragma unroll
      for (int j = 0; j < across; ++j)
        load_matrix_sync(b[j], &b_tile[side][d][column + j * F], tile + 8);
#pragma unroll
      for (int i = 0; i < down; ++i) {
        load_matrix_sync(a, &a_tile[side][row + i * F][d], BK + 8);
#pragma unroll
        for (int j = 0; j < across; ++j)
          mma_sync(sums[i * across + j], a, b[j], sums[i * across + j]);
      }
    }
  }

  // A fragment can only be stored whole, so it goes through shared memory to a ragged edge.
#pragma unroll
  for (int i = 0; i < down * across; ++i) {
    store_matrix_sync(&finished[warp][0][0], sums[i], F, mem_row_major);
    __syncwarp();
    for (int at = lane * 4; at < F * F; at += 32 * 4) {
      store_piece(reinterpret_cast<Piece&>(finished[warp][at / F][at % F]), p.c, p.m, p.n,
                  top + row + i / across * F + at / F, left + column + i % across * F + at % F);
    }
    __syncwarp();
  }
#endif
}
