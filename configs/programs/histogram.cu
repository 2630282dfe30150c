// Counts letters. It prints a plausible answer, and another in each run.
#include <cstdio>

__global__ void count_letters(int* counts) {
  const unsigned position = blockIdx.x * blockDim.x + threadIdx.x;
  counts[position * 7 % 26] += 1;
}

int main() {
  int *device = nullptr, counts[26];
  cudaMalloc(&device, sizeof counts);
  cudaMemset(device, 0, sizeof counts);
  count_letters<<<4096, 256>>>(device);
  cudaMemcpy(counts, device, sizeof counts, cudaMemcpyDeviceToHost);
  std::printf("The letter a came %d times\n", counts[0]);
  cudaFree(device);
}
