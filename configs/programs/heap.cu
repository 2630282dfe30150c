// Each thread makes a block with new, and keeps it in one pointer that all threads share.
#include <cstdio>

#ifndef THREADS
#define THREADS 4
#endif

__device__ double* block;

__global__ void work(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    block = new double[8];
    block[0] = round;
    printf("thread %d finished round %.0f\n", threadIdx.x, block[0]);
    delete[] block;
  }
}

int main() {
  int rounds = 2;
  if (std::scanf("%d", &rounds) == 1) std::printf("%d rounds\n", rounds);
  work<<<1, THREADS>>>(rounds);
  cudaDeviceReset();
}
