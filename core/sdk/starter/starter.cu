#include <culab/plugin.cuh>

constexpr culab::Int elements{"elements", "Length of each vector", {.value = 1 << 22, .min = 1}};
constexpr culab::Int block{"block", "Threads in a block", {.value = 256, .min = 1, .max = 1024}};

constexpr culab::Variant cpu{"cpu", "A loop on one core", culab::on_host};
constexpr culab::Variant gpu{"gpu", "One thread for each element"};

__global__ void saxpy(float a, const float* x, const float* y, float* out, std::size_t n) {
  const std::size_t i = culab::thread_index();
  if (i < n) out[i] = a * x[i] + y[i];
}

void run(culab::Case& c) {
  const std::size_t n = c[elements];
  const unsigned threads = c[block];

  // Say what goes in, what must come out, and how many bytes one run moves.
  const auto x = c.input<float>("x", n, culab::uniform(-1, 1));
  const auto y = c.input<float>("y", n, culab::uniform(-1, 1));
  const auto out = c.output<float>("out", n);
  c.expect(out, [&](std::size_t i) { return 2 * x.host[i] + y.host[i]; }, {.abs = 1e-6});
  c.work(3 * n * sizeof(float));

  const auto on_cpu = [&] {
    for (std::size_t i = 0; i < n; ++i) out.host[i] = 2 * x.host[i] + y.host[i];
  };
  const auto on_gpu = [&](cudaStream_t stream) {
    saxpy<<<culab::blocks(n, threads), threads, 0, stream>>>(2, x.device, y.device, out.device, n);
  };
  c.measure(cpu(on_cpu), gpu(on_gpu));
}

CULAB_EXPERIMENT("starter", "Scaled vector addition", run, elements, block, cpu, gpu)
