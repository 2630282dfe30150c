// Transposing a matrix, as a ladder. It moves the same bytes as a copy, so a copy is the one to
// match.
#include <culab/plugin.cuh>

namespace {

constexpr culab::Int rows{"rows", "Of the input", {.value = 8192, .min = 1, .max = 1 << 20}};
constexpr culab::Int columns{"columns", "Of the input", {.value = 8192, .min = 1, .max = 1 << 20}};

constexpr culab::Variant copy{"copy",
                              "cudaMemcpyAsync of the same bytes, which transposes nothing"};
constexpr culab::Variant naive{"naive", "A warp reads along a row, and so writes down a column"};
constexpr culab::Variant tiled{
    "tiled", "A tile is turned in shared memory, so that a warp writes along a row too"};
constexpr culab::Variant padded{
    "padded", "The tile's rows are one longer, so that a column lies in different banks"};

// A block of `tile` by `tile_rows` threads moves a square tile, so each thread has several loads in
// flight.
constexpr int tile = 64, tile_rows = 4;

__global__ void transpose_naive(const float* in, float* out, std::size_t height,
                                std::size_t width) {
  const std::size_t column = blockIdx.x * tile + threadIdx.x;
  for (int step = 0; step < tile; step += tile_rows) {
    const std::size_t row = blockIdx.y * tile + threadIdx.y + step;
    if (row < height && column < width) out[column * height + row] = in[row * width + column];
  }
}

/// Shared memory has 32 banks, and serves one address of each at a time. Without padding, a whole
/// column of the tile is in one bank.
template <int padding>
__global__ void transpose_tiled(const float* in, float* out, std::size_t height,
                                std::size_t width) {
  __shared__ float staged[tile][tile + padding];
  const std::size_t left = blockIdx.x * tile, top = blockIdx.y * tile;
  const unsigned x = threadIdx.x;
  // Through registers, so that every load has started before the first is waited for.
  float loaded[tile / tile_rows];
  for (int step = 0; step < tile; step += tile_rows) {
    const unsigned y = threadIdx.y + step;
    const bool inside = top + y < height && left + x < width;
    loaded[step / tile_rows] = inside ? in[(top + y) * width + left + x] : 0;
  }
  for (int step = 0; step < tile; step += tile_rows)
    staged[threadIdx.y + step][x] = loaded[step / tile_rows];
  __syncthreads();
  for (int step = 0; step < tile; step += tile_rows) {
    const unsigned y = threadIdx.y + step;
    if (left + y < width && top + x < height) out[(left + y) * height + top + x] = staged[x][y];
  }
}

void run(culab::Case& c) {
  const std::size_t height = c[rows], width = c[columns];
  const auto in = c.input<float>("in", {height, width}, culab::uniform(-1, 1));
  const auto out = c.output<float>("out", {width, height});
  const auto copied = c.output<float>("copied", {height, width});
  c.expect(out, [&](std::size_t i) { return in.host[i % height * width + i / height]; });
  c.expect(copied, in.host);
  c.work(2 * in.size * sizeof(float));

  const dim3 grid(culab::blocks(width, tile), culab::blocks(height, tile)), block(tile, tile_rows);
  const auto rung = [&](auto kernel) {
    return [&, kernel](cudaStream_t stream) {
      kernel<<<grid, block, 0, stream>>>(in.device, out.device, height, width);
    };
  };
  const auto copy_all = [&](cudaStream_t stream) {
    culab::check(cudaMemcpyAsync(copied.device, in.device, in.size * sizeof(float),
                                 cudaMemcpyDeviceToDevice, stream));
  };
  c.measure(copy(copy_all).writes(copied), naive(rung(transpose_naive)).writes(out),
            tiled(rung(transpose_tiled<0>)).writes(out),
            padded(rung(transpose_tiled<1>)).writes(out));
}

}  // namespace

CULAB_EXPERIMENT("transpose", "Transpose a matrix, from scattered writes to the speed of a copy",
                 run, rows, columns, copy, naive, tiled, padded)
