// Softmax over each row of a bf16 matrix. Which kernel is best depends on the matrix's shape.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>
#include <culab/plugin.cuh>

namespace {

using Number = __nv_bfloat16;

constexpr culab::Int rows{"rows", "Rows", {.value = 4096, .min = 1, .max = 1 << 30}};
constexpr culab::Int cols{"cols", "Values in a row", {.value = 1024, .min = 1, .max = 1 << 30}};
constexpr culab::File logits{"logits", "float16 values, repeated to fill the matrix; else random"};

constexpr culab::Variant by_thread{"thread", "A thread for each row, which it reads twice"};
constexpr culab::Variant by_warp{"warp", "A warp for each row, so that its reads are coalesced"};
constexpr culab::Variant by_block{"block", "512 threads for each row, for rows that are long"};

constexpr int block = 512, warp = 32;

/// The largest value so far, and the sum of exp(value - largest). One pass finds both.
struct Partial {
  float largest = -FLT_MAX, sum = 0;

  __device__ void add(Partial other) {
    const float both = fmaxf(largest, other.largest);
    sum = sum * __expf(largest - both) + other.sum * __expf(other.largest - both);
    largest = both;
  }
};

__device__ Partial over_warp(Partial mine) {
  for (int distance = warp / 2; distance > 0; distance /= 2)
    mine.add(
        {__shfl_xor_sync(~0U, mine.largest, distance), __shfl_xor_sync(~0U, mine.sum, distance)});
  return mine;
}

__device__ Partial over_block(Partial mine) {
  __shared__ float largest[block / warp], sums[block / warp];
  mine = over_warp(mine);
  const unsigned lane = threadIdx.x % warp;
  if (lane == 0) {
    largest[threadIdx.x / warp] = mine.largest;
    sums[threadIdx.x / warp] = mine.sum;
  }
  __syncthreads();
  return over_warp(lane < block / warp ? Partial{largest[lane], sums[lane]} : Partial{});
}

/// TEAM threads share a row: one, a warp or a block.
template <int TEAM>
__global__ void softmax(const Number* in, Number* out, int height, int width) {
  const std::size_t row = culab::thread_index() / TEAM;
  if (row >= height) return;
  in += row * width;
  out += row * width;

  Partial all;
#pragma unroll 4
  for (int i = threadIdx.x % TEAM; i < width; i += TEAM) all.add({__bfloat162float(in[i]), 1});
  if constexpr (TEAM == warp) all = over_warp(all);
  if constexpr (TEAM == block) all = over_block(all);

  const float scale = 1 / all.sum;
#pragma unroll 4
  for (int i = threadIdx.x % TEAM; i < width; i += TEAM)
    out[i] = __float2bfloat16(__expf(__bfloat162float(in[i]) - all.largest) * scale);
}

/// As in a textbook, with a sum in double.
__global__ void reference(const Number* in, float* out, int height, int width) {
  const std::size_t row = culab::thread_index();
  if (row >= height) return;
  const auto at = [&](int i) { return __bfloat162float(in[row * width + i]); };
  float largest = at(0);
  double sum = 0;
  for (int i = 0; i < width; ++i) largest = fmaxf(largest, at(i));
  for (int i = 0; i < width; ++i) sum += expf(at(i) - largest);
  for (int i = 0; i < width; ++i)
    out[row * width + i] = static_cast<float>(expf(at(i) - largest) / sum);
}

culab::Buffer<const Number> make_input(culab::Case& c, int height, int width) {
  if (c[logits].empty()) return c.input<Number>("logits", {height, width}, culab::uniform(-8, 8));
  const culab::Array<__half> data = c.load<__half>(logits);
  if (data.empty()) culab::skip("The file of logits holds no values.");
  std::vector<Number> rounded;
  for (const __half value : data) rounded.push_back(__float2bfloat16(__half2float(value)));
  return c.input<Number>("logits", {height, width},
                         [&](std::size_t i) { return rounded[i % rounded.size()]; });
}

void run(culab::Case& c) {
  const auto height = static_cast<int>(c[rows]), width = static_cast<int>(c[cols]);
  const auto in = make_input(c, height, width);
  const auto out = c.output<Number>("softmax", {height, width});
  const auto expected = culab::computed_on_gpu<float>([&](float* to, cudaStream_t stream) {
    reference<<<culab::blocks(height, warp), warp, 0, stream>>>(in.device, to, height, width);
  });
  // Most results are tiny, so each is held to its own size: two steps of bf16.
  c.expect(out, expected, {.abs = FLT_MIN, .rel = 0x1p-7});
  c.work(2 * sizeof(Number) * in.size);

  const auto with = [&](auto* kernel, std::size_t team) {
    return [=](cudaStream_t stream) {
      kernel<<<culab::blocks(team * height, block), block, 0, stream>>>(in.device, out.device,
                                                                        height, width);
    };
  };
  c.measure(by_thread(with(softmax<1>, 1)), by_warp(with(softmax<warp>, warp)),
            by_block(with(softmax<block>, block)));
}

}  // namespace

CULAB_EXPERIMENT("softmax", "Softmax over the rows of a bf16 matrix", run, rows, cols, logits,
                 by_thread, by_warp, by_block)
