// Multiplying matrices, as a ladder: each rung loads less for the same arithmetic.
#include <culab/plugin.cuh>

#include "cublas.cuh"
#include "hopper/launch.cuh"
#include "tensor.cuh"

namespace {

constexpr int largest = 1 << 19;
constexpr culab::Int size{"size", "Of square matrices", {.value = 2048, .min = 1, .max = largest}};
constexpr culab::Int rows{"m", "Rows of A and C; 0 for size", {.min = 0, .max = largest}};
constexpr culab::Int columns{"n", "Columns of B and C; 0 for size", {.min = 0, .max = largest}};
constexpr culab::Int depth{
    "k", "Columns of A and rows of B; 0 for size", {.min = 0, .max = largest}};

// What `registers` is compiled with.
constexpr culab::Int block_m{"BM", "Rows of C for a block", {.value = 128, .min = 4, .max = 1024}};
constexpr culab::Int block_n{"BN", "Columns for a block", {.value = 128, .min = 4, .max = 1024}};
constexpr culab::Int block_k{"BK", "Depth of a block's tiles", {.value = 8, .min = 4, .max = 256}};
constexpr culab::Int thread_m{"TM", "Rows of C for a thread", {.value = 8, .min = 4, .max = 64}};
constexpr culab::Int thread_n{"TN", "Columns for a thread", {.value = 8, .min = 4, .max = 64}};
constexpr culab::Int warp_n{"WN", "A warp's threads across", {.value = 8, .min = 1, .max = 32}};
constexpr culab::Int resident{
    "BLOCKS", "That must fit on a multiprocessor", {.value = 2, .min = 1, .max = 32}};
constexpr culab::Kernel tiled{"registers.cuh",
                              "multiply_in_registers<BM, BN, BK, TM, TN, WN, BLOCKS>"};

constexpr culab::Variant naive{"naive", "A thread sums one element, straight from global memory"};
constexpr culab::Variant shared{"shared", "A block loads each tile once, into shared memory"};
constexpr culab::Variant registers{"registers", "A thread sums TM by TN elements in registers"};
constexpr culab::Variant library{"cublas", "cuBLAS in FP32, without TF32"};
constexpr culab::Variant tensor{"tensor", "Warps multiply fragments of bf16 on the tensor cores"};
constexpr culab::Variant wgmma{"wgmma",
                               "Four warps at a time multiply straight from shared memory"};
constexpr culab::Variant tma{"tma", "TMA fills a ring of four stages, ahead of their use"};
constexpr culab::Variant specialised{"specialised",
                                     "One warp loads while the others multiply, tile after tile"};
constexpr culab::Variant clusters{"clusters",
                                  "Two blocks share each tile of B, which is loaded once"};
constexpr culab::Variant narrow_library{"cublas_bf16", "cuBLAS on bf16"};

constexpr int tile = 32;

template <class Sum>
__global__ void multiply_naively(Product<float> p, Sum* c) {
  const std::size_t row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  if (row >= p.m || column >= p.n) return;
  const float *a = p.a + row * p.k, *b = p.b + column;
  Sum sum = 0;
#pragma unroll 8
  for (int d = 0; d < p.k; ++d, b += p.n) sum += Sum{a[d]} * *b;
  c[row * p.n + column] = sum;
}

__global__ void multiply_in_shared(Product<float> p) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  const auto at = [](int down, std::size_t width, int across) { return down * width + across; };
  float sum = 0;
  for (int start = 0; start < p.k; start += tile) {
    a_tile[y][x] = row < p.m && start + x < p.k ? p.a[at(row, p.k, start + x)] : 0;
    b_tile[y][x] = start + y < p.k && column < p.n ? p.b[at(start + y, p.n, column)] : 0;
    __syncthreads();
    for (int d = 0; d < tile; ++d) sum += a_tile[y][d] * b_tile[d][x];
    __syncthreads();
  }
  if (row < p.m && column < p.n) p.c[at(row, p.n, column)] = sum;
}

bool has_bf16_tensor_cores() {
  cudaFuncAttributes attributes{};
  culab::check(cudaFuncGetAttributes(&attributes, multiply_on_tensor_cores));
  return attributes.ptxVersion >= 80;
}

void run(culab::Case& c) {
  const auto extent = [&](const culab::Int& param) {
    return static_cast<int>(c[param] > 0 ? c[param] : c[size]);
  };
  const int m = extent(rows), n = extent(columns), k = extent(depth);

  // Both types hold the same numbers, so that one reference serves every rung.
  const auto a16 = c.input<__nv_bfloat16>("A in bf16", {m, k}, culab::uniform(-1, 1));
  const auto b16 = c.input<__nv_bfloat16>("B in bf16", {k, n}, culab::uniform(-1, 1));
  const auto a =
      c.input<float>("A", {m, k}, [&](std::size_t i) { return __bfloat162float(a16.host[i]); });
  const auto b =
      c.input<float>("B", {k, n}, [&](std::size_t i) { return __bfloat162float(b16.host[i]); });
  const auto out = c.output<float>("C", {m, n});
  const Product<float> wide{a.device, b.device, out.device, m, n, k};
  const Product<__nv_bfloat16> narrow{a16.device, b16.device, out.device, m, n, k};

  const auto grid = [&](int side) { return dim3(culab::blocks(n, side), culab::blocks(m, side)); };
  const dim3 square(tile, tile);
  const auto naively = [&](auto* to, cudaStream_t stream) {
    multiply_naively<<<grid(tile), square, 0, stream>>>(wide, to);
  };
  c.expect(out, culab::computed_on_gpu<double>(naively), culab::tolerance_for<float>());

  const double flops = 2.0 * m * n * k, narrow_bytes = 2 * (a.size + b.size) + 4 * out.size;
  c.work(4 * (a.size + b.size + out.size), flops, culab::Arithmetic::fp32);
  const bool can_use_tensor = c.wants(tensor) && has_bf16_tensor_cores();
  const auto on_tensor_cores = [&](const Product<__nv_bfloat16>& p, cudaStream_t stream) {
    if (!can_use_tensor) culab::skip("It needs Ampere or later, and a build for such a card.");
    multiply_on_tensor_cores<<<grid(tensor_tile), tensor_threads, 0, stream>>>(p);
  };
  const auto on_bf16 = [&](const culab::Variant& variant, auto multiply) {
    return variant([&narrow, multiply](cudaStream_t stream) { multiply(narrow, stream); })
        .work(narrow_bytes, flops, culab::Arithmetic::tensor_16);
  };

  c.measure(naive([&](cudaStream_t stream) { naively(out.device, stream); }),
            shared([&](cudaStream_t stream) {
              multiply_in_shared<<<grid(tile), square, 0, stream>>>(wide);
            }),
            registers([&](cudaStream_t stream) {
              const dim3 tiles(culab::blocks(n, c[block_n]), culab::blocks(m, c[block_m]));
              const auto threads = c[block_m] / c[thread_m] * (c[block_n] / c[thread_n]);
              c[tiled].launch(tiles, threads, stream, wide);
            }),
            library([&](cudaStream_t stream) { multiply_with_cublas(wide, stream); }),
            on_bf16(tensor, on_tensor_cores), on_bf16(wgmma, hopper::run_wgmma),
            on_bf16(tma, hopper::run_tma), on_bf16(specialised, hopper::run_specialised<1>),
            on_bf16(clusters, hopper::run_specialised<2>),
            on_bf16(narrow_library, multiply_with_cublas<__nv_bfloat16>));
}

}  // namespace

CULAB_EXPERIMENT("matmul", "Multiply matrices, from one element for each thread to tensor cores",
                 run, culab::aligned_buffers, size, rows, columns, depth, block_m, block_n, block_k,
                 thread_m, thread_n, warp_n, resident, tiled, naive, shared, registers, library,
                 tensor, wgmma, tma, specialised, clusters, narrow_library)
