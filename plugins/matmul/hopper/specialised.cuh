// Steps 3 and 4. In step 2 the tensor cores stand idle at each block's start and end, and all warps
// meet at a barrier in every step.
//
// Step 3 specialises the warps. One only requests stages, and the others only multiply, and they
// tell each other through barriers of their own. A block also stays for many tiles, so the next
// tile is loaded while the last is stored, and that store goes through TMA too.
//
// Step 4 joins two blocks, one above the other, in a cluster. They need the same tile of B, so each
// loads half of it for both. That takes a third off what is read from L2.
#pragma once

#include "tma.cuh"

namespace hopper {

constexpr int specialised_threads = summing_threads + 32, summing_warps = summing_threads / 32;
constexpr int box_rows = 16, box_columns = 32;  // Of C. A warp stores such a box at a time.

struct Pipeline {
  Stage stages[stage_count];
  float boxes[summing_warps][2][box_rows][box_columns];
  Barrier filled[stage_count], emptied[stage_count];
};

struct Corner {
  int top, left;
};

/// Calls `work` for each of this block's tiles. They are numbered down the columns of bands of
/// 2,048 rows, so that those which run together share most of their rows of A and columns of B in
/// L2.
template <int CLUSTER>
__device__ void for_each_tile(const Product<__nv_bfloat16>& p, const auto& work) {
  constexpr int height = CLUSTER * BM, band = 2048 / height;
  const int rows = (p.m + height - 1) / height, columns = (p.n + BN - 1) / BN;
  for (int tile = blockIdx.x / CLUSTER; tile < rows * columns; tile += gridDim.x / CLUSTER) {
    const int first_row = tile / (band * columns) * band, within = tile % (band * columns);
    const int band_rows = min(band, rows - first_row);
    work(Corner{
        (first_row + within % band_rows) * height + static_cast<int>(blockIdx.x % CLUSTER) * BM,
        within / band_rows * BN});
  }
}

template <int CLUSTER>
__device__ void request_stages(Pipeline& pipeline, const Maps& maps,
                               const Product<__nv_bfloat16>& p) {
  int step = 0;
  for_each_tile<CLUSTER>(p, [&](Corner tile) {
    for (int depth = 0; depth < p.k; depth += BK, ++step) {
      Stage& stage = pipeline.stages[step % stage_count];
      Barrier& filled = pipeline.filled[step % stage_count];
      pipeline.emptied[step % stage_count].wait_for(step / stage_count - 1);
      filled.arrive_and_expect(sizeof stage);
      load_box(stage.a, maps.a, tile.top, depth, filled);
      for (int i = blockIdx.x % CLUSTER; i < strips; i += CLUSTER) {
        if constexpr (CLUSTER > 1) {
          multicast_box(stage.b[i], maps.b, depth, tile.left + i * strip, filled, CLUSTER);
        } else {
          load_box(stage.b[i], maps.b, depth, tile.left + i * strip, filled);
        }
      }
    }
  });
}

/// Each warp swizzles a box of its sums into shared memory, and fills its other box while TMA takes
/// that away.
__device__ inline void store_through_tma(const Sums& sums, Pipeline& pipeline, const Maps& maps,
                                         Corner tile) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll
  for (int part = 0; part < BN / box_columns; ++part) {
    auto& box = pipeline.boxes[warp][part % 2];
    if (lane == 0) wait_for_stores<1>();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < box_columns / 2; i += 2) {
      const int row = lane / 4 + i % 4 * 4, column = lane % 4 * 2 + i / 4 * 8;
      const float* pair = &sums.values[part * box_columns / 2 + i];
      reinterpret_cast<float2&>(box[row][column ^ row % 8 * 4]) = {pair[0], pair[1]};
    }
    publish_stores();
    __syncwarp();
    if (lane == 0)
      store_box(box, maps.c, tile.top + warp * box_rows, tile.left + part * box_columns);
  }
}

template <int CLUSTER>
__device__ void multiply_stages(Pipeline& pipeline, const Maps& maps,
                                const Product<__nv_bfloat16>& p) {
  // Every block that fills a stage must hear that each warp is done with it.
  const auto release = [&](int step) {
    if (threadIdx.x % 32 < CLUSTER)
      pipeline.emptied[step % stage_count].arrive_in(threadIdx.x % 32);
  };
  int step = 0;
  for_each_tile<CLUSTER>(p, [&](Corner tile) {
    Sums sums;
    for (int depth = 0; depth < p.k; depth += BK, ++step) {
      pipeline.filled[step % stage_count].wait_for(step / stage_count);
      start_products(sums, pipeline.stages[step % stage_count]);
      wait_for_batches<1>();
      if (depth > 0) release(step - 1);
    }
    wait_for_sums(sums);
    release(step - 1);
    store_through_tma(sums, pipeline, maps, tile);
  });
  wait_for_stores<0>();
}

template <int CLUSTER>
__global__ void __launch_bounds__(specialised_threads)
    multiply_specialised(const GRID_CONSTANT Maps maps, Product<__nv_bfloat16> p) {
  auto& pipeline = shared_memory_as<Pipeline>();
  if (threadIdx.x < stage_count) {
    pipeline.filled[threadIdx.x].set_up(1);
    pipeline.emptied[threadIdx.x].set_up(CLUSTER * summing_warps);
  }
  sync_cluster();
  if (threadIdx.x < summing_threads) {
    multiply_stages<CLUSTER>(pipeline, maps, p);
  } else if (threadIdx.x == summing_threads) {
    request_stages<CLUSTER>(pipeline, maps, p);
  }
  sync_cluster();  // The other block may still arrive at this one's barriers.
}

}  // namespace hopper
