// A block computes BM by BN of C, and each thread keeps TM by TN of that in registers. So a value
// that a thread takes from shared memory serves TM or TN multiplications, and not one.
#pragma once

#include "product.cuh"

template <int BM, int BN, int BK, int TM, int TN>
__global__ void __launch_bounds__(BM / TM * (BN / TN), 2) multiply_in_registers(Product<float> p) {
  constexpr int threads = BM / TM * (BN / TN);
  constexpr int a_loads = BM * BK / 4 / threads, b_loads = BK * BN / 4 / threads;
  static_assert(a_loads * threads * 4 == BM * BK && b_loads * threads * 4 == BK * BN,
                "every thread must load as much of each tile");

  // Two of each tile, so that one is filled while the other is used. A's is turned, so that a
  // thread's rows lie side by side.
  __shared__ alignas(16) float a_tile[2][BK][BM + 4], b_tile[2][BK][BN];
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;

  Piece next_a[a_loads], next_b[b_loads];
  const auto fetch = [&](int depth) {
#pragma unroll
    for (int i = 0; i < a_loads; ++i) {
      const int at = (i * threads + threadIdx.x) * 4;
      next_a[i] = load_piece(p.a, p.m, p.k, top + at / BK, depth + at % BK);
    }
#pragma unroll
    for (int i = 0; i < b_loads; ++i) {
      const int at = (i * threads + threadIdx.x) * 4;
      next_b[i] = load_piece(p.b, p.k, p.n, depth + at / BN, left + at % BN);
    }
  };
  const auto stage = [&](int side) {
#pragma unroll
    for (int i = 0; i < a_loads; ++i) {
      const int at = (i * threads + threadIdx.x) * 4;
#pragma unroll
      for (int j = 0; j < 4; ++j) a_tile[side][at % BK + j][at / BK] = next_a[i].values[j];
    }
#pragma unroll
    for (int i = 0; i < b_loads; ++i) {
      const int at = (i * threads + threadIdx.x) * 4;
      reinterpret_cast<Piece&>(b_tile[side][at / BN][at % BN]) = next_b[i];
    }
  };

  // A thread has groups of four rows and four columns, spread so that neighbours read neighbours.
  const int row = threadIdx.x / (BN / TN) * 4, column = threadIdx.x % (BN / TN) * 4;
  constexpr int row_gap = BM / (TM / 4), column_gap = BN / (TN / 4);
  Piece sums[TM][TN / 4] = {};

  fetch(0);
  for (int depth = 0, side = 0; depth < p.k; depth += BK, side ^= 1) {
    stage(side);
    __syncthreads();
    if (depth + BK < p.k) fetch(depth + BK);
#pragma unroll
    for (int d = 0; d < BK; ++d) {
      Piece a[TM / 4], b[TN / 4];
#pragma unroll
      for (int i = 0; i < TM / 4; ++i)
        a[i] = reinterpret_cast<Piece&>(a_tile[side][d][row + i * row_gap]);
#pragma unroll
      for (int j = 0; j < TN / 4; ++j)
        b[j] = reinterpret_cast<Piece&>(b_tile[side][d][column + j * column_gap]);
#pragma unroll
      for (int i = 0; i < TM; ++i) {
#pragma unroll
        for (int j = 0; j < TN; ++j)
          sums[i][j / 4].values[j % 4] += a[i / 4].values[i % 4] * b[j / 4].values[j % 4];
      }
    }
  }

#pragma unroll
  for (int i = 0; i < TM; ++i) {
#pragma unroll
    for (int j = 0; j < TN / 4; ++j)
      store_piece(sums[i][j], p.c, p.m, p.n, top + row + i / 4 * row_gap + i % 4,
                  left + column + j * column_gap);
  }
}
