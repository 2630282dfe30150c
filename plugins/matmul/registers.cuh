// A block computes BM by BN of C, and each thread keeps TM by TN of that in registers. So a value
// that a thread takes from shared memory serves TM or TN multiplications, and not one.
//
// culab compiles this file by itself, for each set of sizes: see configs/tune.yaml.
#pragma once

#include "product.cuh"

/// Starts to copy a float or a Piece to shared memory. From Ampere on, it takes no registers, and
/// the thread goes on meanwhile.
template <class T>
__device__ void start_copy(float& to, const float* from) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&to));
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 4;" ::"r"(address), "l"(from));
  }
#else
  reinterpret_cast<T&>(to) = *reinterpret_cast<const T*>(from);
#endif
}

__device__ inline void end_group_of_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Until all but this thread's latest `pending` groups have arrived.
template <int pending>
__device__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
}

/// Several of each tile, so that the others are filled while one is used. A's is turned, so that a
/// thread's rows lie side by side.
template <int BM, int BN, int BK>
struct alignas(16) Tiles {
  static constexpr int stages = 3 * sizeof(float) * BK * (BM + 4 + BN) <= 48 << 10 ? 3 : 2;
  float a[stages][BK][BM + 4], b[stages][BK][BN];
};

/// Copies a block's tiles, one depth after another. `whole` promises that they lie within the
/// matrices and that B's rows are aligned.
template <int BM, int BN, int BK, int THREADS, bool whole>
class Fetcher {
  // How many threads stand along a row of each tile, and how many rows they cover at a time.
  static constexpr int a_width = THREADS / BM > 8 ? THREADS / BM
                                 : BK % 8 == 0    ? 8
                                                  : 4,
                       a_gap = THREADS / a_width;
  static constexpr int b_count = whole ? 4 : 1, b_gap = THREADS * 4 / BN;
  static_assert(BM % a_gap == 0 && BK % a_width == 0 && b_gap * BN == THREADS * 4 &&
                    BK % b_gap == 0,
                "every thread must load as much of each tile");

 public:
  __device__ Fetcher(const Product<float>& p, int top, int left)
      : p_(p),
        rows_left_(p.m - top - a_row_),
        columns_left_(p.n - left - b_column_),
        depth_left_(p.k),
        a_(p.a + static_cast<std::size_t>(top + a_row_) * p.k + a_column_),
        b_(p.b + static_cast<std::size_t>(b_row_) * p.n + left + b_column_) {}

  __device__ void fetch_next(Tiles<BM, BN, BK>& tiles, int stage) {
#pragma unroll
    for (int i = 0; i < BM; i += a_gap) {
#pragma unroll
      for (int j = 0; j < BK; j += a_width)
        copy<float>(tiles.a[stage][a_column_ + j][a_row_ + i], a_ + i * p_.k + j,
                    i < rows_left_ && a_column_ + j < depth_left_);
    }
#pragma unroll
    for (int i = 0; i < BK; i += b_gap) {
      if constexpr (whole) {
        copy<Piece>(tiles.b[stage][b_row_ + i][b_column_], b_ + i * p_.n, true);
      } else {
#pragma unroll
        for (int j = 0; j < BN; j += BN / 4)
          copy<float>(tiles.b[stage][b_row_ + i][b_column_ + j], b_ + i * p_.n + j,
                      b_row_ + i < depth_left_ && j < columns_left_);
      }
    }
    end_group_of_copies();
    // Past the end it fetches the last tile again, which costs less than a branch would.
    depth_left_ -= BK;
    const int step = depth_left_ > 0 ? BK : 0;
    a_ += step;
    b_ += step * p_.n;
  }

 private:
  template <class T>
  __device__ static void copy(float& to, const float* from, bool is_inside) {
    if (whole || is_inside) {
      start_copy<T>(to, from);
    } else {
      to = 0;
    }
  }

  const int a_row_ = threadIdx.x / a_width, a_column_ = threadIdx.x % a_width;
  const int b_row_ = threadIdx.x / (BN / 4), b_column_ = threadIdx.x % (BN / 4) * b_count;
  const Product<float>& p_;
  int rows_left_, columns_left_, depth_left_;
  const float *a_, *b_;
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

template <int TM, int TN, int WN, bool whole, int BM, int BN, int BK>
__device__ void multiply_tile(const Product<float>& p, Tiles<BM, BN, BK>& tiles) {
  constexpr int threads = BM / TM * (BN / TN), warps_across = BN / TN / WN, WM = 32 / WN;
  static_assert(warps_across * WN * TN == BN && BM % (WM * TM) == 0, "warps must cover the tile");
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = warp / warps_across * WM * TM + lane / WN * 4;
  const int column = warp % warps_across * WN * TN + lane % WN * 4;
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;

  Fetcher<BM, BN, BK, threads, whole> fetcher(p, top, left);
  // Fragments come in twos: each is loaded a step before it is needed.
  Fragment<TM, WM * 4> a[2];
  Fragment<TN, WN * 4> b[2];
  const auto load = [&](int turn, int stage, int d) {
    a[turn].load(&tiles.a[stage][d][row]);
    b[turn].load(&tiles.b[stage][d][column]);
  };
  Piece sums[TM][TN / 4] = {};
  const auto add_products = [&](int turn) {
#pragma unroll
    for (int i = 0; i < TM; ++i) {
#pragma unroll
      for (int step = 0; step < TN; ++step) {
        // To and fro, so that each product can reuse an operand of the one before.
        const int j = i % 2 == 0 ? step : TN - 1 - step;
        sums[i][j / 4].values[j % 4] += a[turn][i] * b[turn][j];
      }
    }
  };

  constexpr int stages = Tiles<BM, BN, BK>::stages;
  for (int stage = 0; stage < stages; ++stage) fetcher.fetch_next(tiles, stage);
  wait_for_copies<stages - 1>();
  __syncthreads();
  load(0, 0, 0);
  for (int depth = 0, stage = 0; depth < p.k; depth += BK) {
    // Unrolling the rare case too would double the time to compile.
#pragma unroll(whole ? BK / 2 : 1)
    for (int d = 0; d < BK; d += 2) {
      load(1, stage, d + 1);
      add_products(0);
      if (d + 2 == BK) {
        wait_for_copies<stages - 2>();
        __syncthreads();
        fetcher.fetch_next(tiles, stage);
        stage = stage + 1 == stages ? 0 : stage + 1;
      }
      load(0, stage, (d + 2) % BK);
      add_products(1);
    }
  }
  wait_for_copies<0>();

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
