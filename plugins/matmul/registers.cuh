// A block computes BM by BN of C, and each thread keeps TM by TN of that in registers. So a value
// that a thread takes from shared memory serves TM or TN multiplications, and not one.
//
// culab compiles this file by itself, for each set of sizes: see configs/tune.yaml.
#pragma once

#include "product.cuh"

/// A block's next piece of a matrix, on its way from global to shared memory.
template <int ROWS, int COLUMNS, int THREADS>
struct Transit {
  static constexpr int count = ROWS * COLUMNS / 4 / THREADS, gap = THREADS * 4 / COLUMNS;
  static_assert(count * gap == ROWS && gap * COLUMNS == THREADS * 4,
                "every thread must load as much of each tile");

  const int row = threadIdx.x * 4 / COLUMNS, column = threadIdx.x * 4 % COLUMNS;
  Piece pieces[count];

  /// `whole` promises that the tile lies within the matrix and that its rows are aligned.
  template <bool whole>
  __device__ void fetch(const float* matrix, int rows, int columns, int top, int left) {
    const float* start = matrix + static_cast<std::size_t>(top + row) * columns + left + column;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      pieces[i] = whole ? *reinterpret_cast<const Piece*>(start + i * gap * columns)
                        : load_piece(matrix, rows, columns, top + row + i * gap, left + column);
    }
  }

  __device__ void store(float (&tile)[ROWS][COLUMNS]) const {
#pragma unroll
    for (int i = 0; i < count; ++i)
      reinterpret_cast<Piece&>(tile[row + i * gap][column]) = pieces[i];
  }

  __device__ void store_turned(float (&tile)[COLUMNS][ROWS + 4]) const {
#pragma unroll
    for (int i = 0; i < count * 4; ++i)
      tile[column + i % 4][row + i / 4 * gap] = pieces[i / 4].values[i % 4];
  }
};

/// A thread's N values of a line of a tile, in groups of four that lie GAP apart, so that
/// neighbouring threads read neighbouring addresses.
template <int N, int GAP>
struct Fragment {
  Piece pieces[N / 4];

  __device__ void load(const float* first) {
#pragma unroll
    for (int i = 0; i < N / 4; ++i) pieces[i] = *reinterpret_cast<const Piece*>(first + i * GAP);
  }

  __device__ float operator[](int i) const { return pieces[i / 4].values[i % 4]; }
};

/// Two of each tile, so that one is filled while the other is used. A's is turned, so that a
/// thread's rows lie side by side.
template <int BM, int BN, int BK>
struct alignas(16) Tiles {
  float a[2][BK][BM + 4], b[2][BK][BN];
};

template <int TM, int TN, int WN, bool whole, int BM, int BN, int BK>
__device__ void multiply_tile(const Product<float>& p, Tiles<BM, BN, BK>& tiles) {
  constexpr int threads = BM / TM * (BN / TN), warps_across = BN / TN / WN, WM = 32 / WN;
  static_assert(warps_across * WN * TN == BN && BM % (WM * TM) == 0, "warps must cover the tile");
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = warp / warps_across * WM * TM + lane / WN * 4;
  const int column = warp % warps_across * WN * TN + lane % WN * 4;
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;

  Transit<BM, BK, threads> next_a;
  Transit<BK, BN, threads> next_b;
  // Past the end it fetches a tile that is never used, which costs less than a branch would.
  const auto fetch = [&](int depth) {
    if (depth >= p.k) depth = 0;
    next_a.template fetch<whole>(p.a, p.m, p.k, top, depth);
    next_b.template fetch<whole>(p.b, p.k, p.n, depth, left);
  };
  // Fetching at once gives global memory a whole turn of the loop to answer.
  const auto stage = [&](int side, int next_depth) {
    next_a.store_turned(tiles.a[side]);
    next_b.store(tiles.b[side]);
    __syncthreads();
    fetch(next_depth);
  };
  // Fragments too come in twos: each is loaded a step before it is needed.
  Fragment<TM, WM * 4> a[2];
  Fragment<TN, WN * 4> b[2];
  const auto load = [&](int turn, int side, int d) {
    a[turn].load(&tiles.a[side][d][row]);
    b[turn].load(&tiles.b[side][d][column]);
  };
  Piece sums[TM][TN / 4] = {};
  const auto add_products = [&](int turn) {
#pragma unroll
    for (int i = 0; i < TM; ++i) {
#pragma unroll
      for (int j = 0; j < TN; ++j) sums[i][j / 4].values[j % 4] += a[turn][i] * b[turn][j];
    }
  };

  fetch(0);
  stage(0, BK);
  load(0, 0, 0);
  for (int depth = 0, side = 0; depth < p.k; depth += BK) {
    // Unrolling the rare case too would double the time to compile.
#pragma unroll(whole ? BK / 2 : 1)
    for (int d = 0; d < BK; d += 2) {
      load(1, side, d + 1);
      add_products(0);
      if (d + 2 == BK) stage(side ^= 1, depth + 2 * BK);
      load(0, side, (d + 2) % BK);
      add_products(1);
    }
  }

#pragma unroll
  for (int i = 0; i < TM; ++i) {
#pragma unroll
    for (int j = 0; j < TN / 4; ++j) {
      const int y = top + row + i / 4 * WM * 4 + i % 4, x = left + column + j * WN * 4;
      if constexpr (whole) {
        reinterpret_cast<Piece&>(p.c[static_cast<std::size_t>(y) * p.n + x]) = sums[i][j];
      } else {
        store_piece(sums[i][j], p.c, p.m, p.n, y, x);
      }
    }
  }
}

/// A warp's threads stand WN across. Registers are limited so that BLOCKS fit on a multiprocessor.
template <int BM, int BN, int BK, int TM, int TN, int WN, int BLOCKS>
__global__ void __launch_bounds__(BM / TM * (BN / TN), BLOCKS)
    multiply_in_registers(Product<float> p) {
  static_assert(BK % 4 == 0 && TM % 4 == 0 && TN % 4 == 0, "floats move in fours");
  __shared__ Tiles<BM, BN, BK> tiles;
  const bool inside = (blockIdx.y + 1) * BM <= p.m && (blockIdx.x + 1) * BN <= p.n;
  if (inside && p.k % BK == 0 && p.n % 4 == 0) {
    multiply_tile<TM, TN, WN, true>(p, tiles);
  } else {
    multiply_tile<TM, TN, WN, false>(p, tiles);
  }
}
