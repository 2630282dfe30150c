// Right, but slow: it launches a tiny kernel for each step, and fetches the state every time.
#include <cstdio>

__global__ void step(float* position) {
  *position += 0.25F;
}

int main() {
  float *device = nullptr, position = 0;
  cudaMalloc(&device, sizeof position);
  cudaMemset(device, 0, sizeof position);
  for (int i = 0; i < 200; ++i) {
    step<<<1, 1>>>(device);
    cudaMemcpy(&position, device, sizeof position, cudaMemcpyDeviceToHost);
  }
  std::printf("It ends at %g\n", position);
  cudaFree(device);
}
