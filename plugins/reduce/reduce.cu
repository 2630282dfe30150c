// Summing an array, as a ladder: each kernel changes one thing about the one before.
//
// The numbers are unsigned integers, whose sum wraps around but is the same in any order. So the
// check is exact, and one element lost or counted twice shows.
#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <culab/plugin.cuh>
#include <numeric>

namespace {

constexpr culab::Int elements{"elements", "32-bit numbers to sum", {.value = 1 << 24, .min = 1}};

constexpr culab::Variant library{"cub", "cub::DeviceReduce::Sum, the library to match"};
constexpr culab::Variant cpu{"cpu", "A loop on one CPU core", culab::on_host};
constexpr culab::Variant atomic{"atomic", "Every thread adds its element to the total"};
constexpr culab::Variant shared_tree{
    "shared_tree", "A block sums in shared memory first, so there is one atomic for each block"};
constexpr culab::Variant warp_shuffle{
    "warp_shuffle", "Warps sum in registers, so a block needs one barrier, not nine"};
constexpr culab::Variant grid_stride{
    "grid_stride", "Each thread sums many elements, so the block's sum is paid for seldom"};
constexpr culab::Variant wide_loads{"wide_loads",
                                    "Each load takes 16 bytes, so more data are in flight"};

constexpr unsigned block = 256, warp = 32;

__global__ void sum_atomic(const unsigned* in, std::size_t n, unsigned* total) {
  const std::size_t i = culab::thread_index();
  if (i < n) atomicAdd(total, in[i]);
}

__global__ void sum_shared_tree(const unsigned* in, std::size_t n, unsigned* total) {
  __shared__ unsigned partial[block];
  const std::size_t i = culab::thread_index();
  partial[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned half = block / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

/// Lane 0 gets the sum of its warp.
__device__ unsigned sum_warp(unsigned value) {
  for (unsigned half = warp / 2; half > 0; half /= 2) value += __shfl_down_sync(~0U, value, half);
  return value;
}

/// Every thread of the block must call it.
__device__ void add_block_to(unsigned* total, unsigned value) {
  __shared__ unsigned of_warp[block / warp];
  value = sum_warp(value);
  if (threadIdx.x % warp == 0) of_warp[threadIdx.x / warp] = value;
  __syncthreads();
  if (threadIdx.x >= warp) return;
  value = sum_warp(threadIdx.x < block / warp ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, value);
}

__global__ void sum_warp_shuffle(const unsigned* in, std::size_t n, unsigned* total) {
  const std::size_t i = culab::thread_index();
  add_block_to(total, i < n ? in[i] : 0);
}

__global__ void sum_grid_stride(const unsigned* in, std::size_t n, unsigned* total) {
  unsigned sum = 0;
  for (std::size_t i = culab::thread_index(); i < n; i += std::size_t{gridDim.x} * block)
    sum += in[i];
  add_block_to(total, sum);
}

__global__ void sum_wide_loads(const unsigned* __restrict__ in, std::size_t n, unsigned* total) {
  const std::size_t first = culab::thread_index();
  unsigned sum = first < n % 4 ? in[n - 1 - first] : 0;  // What does not fill a group of four.
#pragma unroll 4
  for (std::size_t i = first; i < n / 4; i += std::size_t{gridDim.x} * block) {
    const uint4 four = reinterpret_cast<const uint4*>(in)[i];
    sum += four.x + four.y + four.z + four.w;
  }
  add_block_to(total, sum);
}

void run(culab::Case& c) {
  const std::size_t n = c[elements];
  const auto in = c.input<unsigned>("in", n, culab::uniform(1, 1000));
  const auto total = c.output<unsigned>("total", 1);
  const auto sum_on_cpu = [&] { return std::accumulate(in.host, in.host + n, 0U); };
  c.expect(total, sum_on_cpu());
  c.work(n * sizeof(unsigned));

  std::size_t scratch_bytes = 0;
  const auto call_cub = [&](void* scratch, cudaStream_t stream) {
    culab::check(
        cub::DeviceReduce::Sum(scratch, scratch_bytes, in.device, total.device, n, stream));
  };
  if (c.wants(library))
    call_cub(nullptr, nullptr);  // Without scratch memory, it says how much it needs.
  const auto scratch = c.output<char>("scratch", scratch_bytes);

  // The kernels add to the total, so clearing it is part of their time.
  const auto rung = [&](auto kernel, std::size_t elements_per_thread) {
    return [&, kernel, elements_per_thread](cudaStream_t stream) {
      culab::check(cudaMemsetAsync(total.device, 0, sizeof(unsigned), stream));
      kernel<<<culab::blocks(n, block * elements_per_thread), block, 0, stream>>>(in.device, n,
                                                                                  total.device);
    };
  };
  const std::size_t many = std::clamp<std::size_t>(n >> 18, 4, 64);

  c.measure(library([&](cudaStream_t stream) { call_cub(scratch.device, stream); }),
            cpu([&] { *total.host = sum_on_cpu(); }), atomic(rung(sum_atomic, 1)),
            shared_tree(rung(sum_shared_tree, 1)), warp_shuffle(rung(sum_warp_shuffle, 1)),
            grid_stride(rung(sum_grid_stride, many)), wide_loads(rung(sum_wide_loads, many)));
}

}  // namespace

CULAB_EXPERIMENT("reduce", "Sum an array, from one atomic for each element to the speed of CUB",
                 run, culab::aligned_buffers, elements, library, cpu, atomic, shared_tree,
                 warp_shuffle, grid_stride, wide_loads)
