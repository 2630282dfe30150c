// Fills an array and times it, as a first CUDA program often does. It prints no error, and has two.
#include <cstdio>
#include <cstdlib>
#include <ctime>

__global__ void fill(double* values, int count) {
  for (int i = threadIdx.x; i <= count; i += blockDim.x) values[i] = 0.5 * i;
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1000000;
  double* values = nullptr;
  cudaMalloc(&values, count * sizeof(double));

  const std::clock_t start = std::clock();
  fill<<<1, 32>>>(values, count);
  const std::clock_t stop = std::clock();
  std::printf("Filled in %.3f ms\n", 1000.0 * (stop - start) / CLOCKS_PER_SEC);

  cudaFree(values);
}
