// Heat spreads over a plate. It is right, but the threads of a warp lie in different rows.
#include <cstdio>
#include <utility>
#include <vector>

#ifndef BLOCK_X
#define BLOCK_X 16
#endif
#ifndef BLOCK_Y
#define BLOCK_Y 16
#endif

__global__ void diffuse(const float* before, float* after, int n) {
  const int row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int column = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (row < 1 || row >= n - 1 || column < 1 || column >= n - 1) return;
  const int i = row * n + column;
  const float around = before[i - n] + before[i + n] + before[i - 1] + before[i + 1];
  after[i] = 0.2 * before[i] + 0.2 * around;
}

int main() {
  constexpr int n = 2048, steps = 100;
  std::vector<float> plate(std::size_t{n} * n);
  for (std::size_t i = 0; i < plate.size(); ++i) plate[i] = static_cast<float>(i * i % 97);
  const std::size_t bytes = plate.size() * sizeof(float);
  float *before = nullptr, *after = nullptr;
  for (float** buffer : {&before, &after}) {
    cudaMalloc(buffer, bytes);
    cudaMemcpy(*buffer, plate.data(), bytes, cudaMemcpyHostToDevice);
  }

  const dim3 block(BLOCK_X, BLOCK_Y), grid(n / BLOCK_X, n / BLOCK_Y);
  for (int step = 0; step < steps; ++step) {
    diffuse<<<grid, block>>>(before, after, n);
    std::swap(before, after);
  }
  cudaMemcpy(plate.data(), before, bytes, cudaMemcpyDeviceToHost);
  for (int row = 1; row < n; row += 256)
    std::printf("Row %d starts at %.4f degrees\n", row, plate[row * n + 1]);
  cudaFree(before);
  cudaFree(after);
}
