// Step 2. The threads of step 1 spend their time waiting for global memory, since they can hold
// only a few loads in their registers. The Tensor Memory Accelerator (TMA) copies whole tiles by
// itself, and swizzles them on the way. So one thread can keep three stages in flight while a
// fourth is used.
#pragma once

#include "tiles.cuh"

namespace hopper {

constexpr int stage_count = 4;

/// How TMA finds the boxes of each matrix.
struct Maps {
  CUtensorMap a, b, c;
};

/// Step number `step` along k uses stage `step % stage_count`, in phase `step / stage_count`.
struct Ring {
  Stage stages[stage_count];
  Barrier filled[stage_count];
};

static __global__ void __launch_bounds__(summing_threads)
    multiply_with_tma(const GRID_CONSTANT Maps maps, Product<__nv_bfloat16> p) {
  auto& ring = shared_memory_as<Ring>();
  const int top = blockIdx.y * BM, left = blockIdx.x * BN, steps = (p.k + BK - 1) / BK;
  const auto request = [&](int step) {
    if (threadIdx.x != 0 || step >= steps) return;
    Stage& stage = ring.stages[step % stage_count];
    Barrier& filled = ring.filled[step % stage_count];
    filled.arrive_and_expect(sizeof stage);
    load_box(stage.a, maps.a, top, step * BK, filled);
    for (int i = 0; i < strips; ++i)
      load_box(stage.b[i], maps.b, step * BK, left + i * strip, filled);
  };
  if (threadIdx.x < stage_count) ring.filled[threadIdx.x].set_up(1);
  __syncthreads();
  for (int step = 0; step < stage_count - 1; ++step) request(step);

  Sums sums;
  for (int step = 0; step < steps; ++step) {
    ring.filled[step % stage_count].wait_for(step / stage_count);
    start_products(sums, ring.stages[step % stage_count]);
    // Once all are done with the step before, its stage can be filled again.
    wait_for_batches<1>();
    __syncthreads();
    request(step + stage_count - 1);
  }
  wait_for_sums(sums);
  store_sums(sums, p, top, left);
}

}  // namespace hopper
