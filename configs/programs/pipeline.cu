// Uploads on one stream, and computes on another. The answer is right as long as the upload wins.
#include <cstdio>

__global__ void double_it(int* value) {
  *value *= 2;
}

int main() {
  cudaStream_t upload = nullptr, compute = nullptr;
  cudaStreamCreate(&upload);
  cudaStreamCreate(&compute);
  int *host = nullptr, *device = nullptr;
  cudaMallocHost(&host, sizeof(int));
  cudaMalloc(&device, sizeof(int));
  *host = 21;
  cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, upload);
  double_it<<<1, 1, 0, compute>>>(device);
  cudaMemcpy(host, device, sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("Twice 21 is %d\n", *host);
  cudaFreeHost(host);
  cudaFree(device);
}
