// Hopper's own instructions, each as a small function. Only a build for sm_90a has them.
#pragma once

#include <cuda.h>

#include <cstdint>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define FOR_HOPPER(...) asm volatile(__VA_ARGS__)
#else
#define FOR_HOPPER(...) __trap()
#endif

// TMA reads a tensor map where the launch put it. Pascal cannot say so, and never runs this.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GRID_CONSTANT
#else
#define GRID_CONSTANT __grid_constant__
#endif

// Without the instructions, the parameters are not used.
#pragma nv_diag_suppress 177, 550
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)
namespace hopper {

/// These instructions take 32-bit addresses in shared memory.
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// ---- wgmma: four warps, a "warpgroup", multiply tiles that lie in shared memory ----

/// A thread's share of 64 by 256 sums.
struct Sums {
  float values[128] = {};
};

/// Tells wgmma where a tile is. Its rows are 128 bytes long, and come in groups of eight. A wider
/// tile is made of strips of such rows, which lie `strip_bytes` apart.
__device__ inline std::uint64_t describe_tile(const void* start, std::uint64_t strip_bytes = 0) {
  constexpr std::uint64_t group_bytes = 8 * 128, swizzle_128 = 1;
  return (shared_address(start) & 0x3FFFF) / 16 | strip_bytes / 16 << 16 | group_bytes / 16 << 32 |
         swizzle_128 << 62;
}

#define FOUR(i) "+f"(v[i]), "+f"(v[(i) + 1]), "+f"(v[(i) + 2]), "+f"(v[(i) + 3])
#define SIXTEEN(i) FOUR(i), FOUR((i) + 4), FOUR((i) + 8), FOUR((i) + 12)

/// Starts to add 64 by 16 of A times 16 by 256 of B. The last flag says that B lies row by row.
__device__ inline void start_product(Sums& sums, std::uint64_t a, std::uint64_t b) {
  float* v = sums.values;
  FOR_HOPPER(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, "
      "%127}, "
      "%128, %129, 1, 1, 1, 0, 1;" : SIXTEEN(0),
      SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80), SIXTEEN(96),
      SIXTEEN(112) : "l"(a), "l"(b));
}

#undef FOUR
#undef SIXTEEN

/// The products that are started between these two make a batch.
__device__ inline void begin_batch() {
  FOR_HOPPER("wgmma.fence.sync.aligned;" :: : "memory");
}
__device__ inline void end_batch() {
  FOR_HOPPER("wgmma.commit_group.sync.aligned;" :: : "memory");
}

/// Waits until all but the latest `pending` batches have finished.
template <int pending>
__device__ void wait_for_batches() {
  FOR_HOPPER("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

__device__ inline void wait_for_sums(Sums& sums) {
  wait_for_batches<0>();
  // Or the compiler could read them before that wait.
#pragma unroll
  for (float& value : sums.values) FOR_HOPPER("" : "+f"(value)::"memory");
}

/// wgmma and TMA reach shared memory by another path than stores do, and need this to see them.
__device__ inline void publish_stores() {
  FOR_HOPPER("fence.proxy.async.shared::cta;" :: : "memory");
}

// ---- mbarrier: it counts arrivals, and bytes that TMA has yet to deliver ----

/// When both counts reach zero, a phase ends and the next begins.
struct alignas(8) Barrier {
  std::uint64_t state;

  __device__ void set_up(int arrivals) {
    FOR_HOPPER("mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(
                   shared_address(this)),
               "r"(arrivals) : "memory");
  }

  __device__ void arrive_and_expect(int bytes) {
    FOR_HOPPER("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)),
               "r"(bytes) : "memory");
  }

  /// At the barrier in the same place in that block of the cluster.
  __device__ void arrive_in(int block) {
    FOR_HOPPER(
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; "
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(shared_address(this)),
        "r"(block) : "memory");
  }

  /// Until the phase of this number has ended. Only its parity counts, and phase -1 has ended at
  /// once.
  __device__ void wait_for(int phase) {
    FOR_HOPPER(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1; @!ended "
        "bra again; }" ::"r"(shared_address(this)),
        "r"(phase & 1) : "memory");
  }
};

__device__ inline void sync_cluster() {
  FOR_HOPPER("barrier.cluster.arrive; barrier.cluster.wait;" :: : "memory");
}

// ---- TMA: one thread has a whole box of a matrix copied. What is outside it reads as zeros. ----

__device__ inline void load_box(void* to, const CUtensorMap& matrix, int row, int column,
                                Barrier& barrier) {
  FOR_HOPPER(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];" ::"r"(shared_address(to)),
      "l"(&matrix), "r"(column), "r"(row), "r"(shared_address(&barrier)) : "memory");
}

/// The same, into each of the first `blocks` of the cluster, with one read of L2.
__device__ inline void multicast_box(void* to, const CUtensorMap& matrix, int row, int column,
                                     Barrier& barrier, int blocks) {
  FOR_HOPPER(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
      "cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&matrix), "r"(column), "r"(row), "r"(shared_address(&barrier)),
      "h"(static_cast<std::uint16_t>((1 << blocks) - 1)) : "memory");
}

__device__ inline void store_box(const void* from, const CUtensorMap& matrix, int row, int column) {
  FOR_HOPPER(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; "
      "cp.async.bulk.commit_group;" ::"l"(&matrix),
      "r"(column), "r"(row), "r"(shared_address(from)) : "memory");
}

/// Until all but the latest `pending` of this thread's stores have read their shared memory.
template <int pending>
__device__ void wait_for_stores() {
  FOR_HOPPER("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

}  // namespace hopper
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
#pragma nv_diag_default 177, 550
