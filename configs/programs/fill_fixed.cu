// fill.cu, with a thread for each element, a right bound, a warm-up, and a wait before the clock.
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void fill(double* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0.5 * i;
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1000000;
  const int blocks = (count + 255) / 256;
  double* values = nullptr;
  cudaMalloc(&values, count * sizeof(double));
  fill<<<blocks, 256>>>(values, count);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  fill<<<blocks, 256>>>(values, count);
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("Filled in %.3f ms\n", taken.count());

  cudaFree(values);
}
