// Write one value to every element of an array, several rounds over: the simplest work there is,
// and a good way to see what launching a kernel costs.
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#include <algorithm>
#include <array>
#include <culab/plugin.cuh>
#include <memory>

namespace {

constexpr culab::Int elements{"elements", "Doubles in the array", {.value = 1'000'000, .min = 1}};
constexpr culab::Int rounds{"rounds", "Times to fill it", {.value = 1, .min = 1, .max = 1'000'000}};
constexpr culab::Int block{"block", "Threads in a block", {.value = 256, .min = 1, .max = 1024}};
constexpr culab::Real value{"value", "The value to write", {.value = 1.5}};

constexpr culab::Variant cpu{"cpu", "A loop on one CPU core", culab::on_host};
constexpr culab::Variant one_thread{"one_thread", "One GPU thread does it all"};
constexpr culab::Variant many_threads{"many_threads",
                                      "A thread for each element, and a launch for each round"};
constexpr culab::Variant vectorized{"vectorized", "The same with 16-byte stores"};
constexpr culab::Variant graph{"graph",
                               "The launches of many_threads as one graph, four at a time"};
constexpr culab::Variant resident{"resident", "One launch, whose threads loop over the rounds"};
constexpr culab::Variant library{"thrust", "thrust::fill for each round"};

__global__ void fill_each(double* out, std::size_t n, double x) {
  const std::size_t i = culab::thread_index();
  if (i < n) out[i] = x;
}

__global__ void fill_pairs(double* out, std::size_t n, double x) {
  const std::size_t i = culab::thread_index();
  if (i < n / 2) reinterpret_cast<double2*>(out)[i] = {x, x};
  if (i == 0 && n % 2 == 1) out[n - 1] = x;
}

__global__ void fill_alone(double* out, std::size_t n, double x, int count) {
  for (int round = 0; round < count; ++round) {
    for (std::size_t i = 0; i < n; ++i) out[i] = x;
    __threadfence();  // Other threads could look now, so no round may be dropped.
  }
}

// Without volatile, the compiler sees that only the last round matters and drops the others. Each
// round a block moves on to the next stretch of the array: if it kept to one, its multiprocessor
// would either wait for the store before or merge the two.
__global__ void fill_rounds(volatile double* out, std::size_t n, double x, int count) {
  const std::size_t threads = static_cast<std::size_t>(gridDim.x) * blockDim.x;
  std::size_t first = culab::thread_index();
  for (int round = 0; round < count; ++round) {
#pragma unroll 1
    for (std::size_t i = first; i < n; i += threads) out[i] = x;
    first += blockDim.x;
    if (first >= threads) first -= threads;
  }
}

/// One thread would take seconds over all of it, and a card that drives a display ends such a
/// kernel.
void launch_alone(double* out, std::size_t n, double x, int count, cudaStream_t stream) {
  constexpr std::size_t most_stores = 1 << 24;
  const int rounds_at_once = static_cast<int>(std::clamp<std::size_t>(most_stores / n, 1, 1 << 16));
  for (int round = 0; round < count; round += rounds_at_once) {
    for (std::size_t first = 0; first < n; first += most_stores) {
      fill_alone<<<1, 1, 0, stream>>>(out + first, std::min(most_stores, n - first), x,
                                      std::min(rounds_at_once, count - round));
    }
  }
}

void fill_on_cpu(double* out, std::size_t n, double x, int count) {
  for (int round = 0; round < count; ++round) {
    std::fill_n(out, n, x);
    asm volatile(""
                 :
                 : "r"(out)
                 : "memory");  // The compiler must assume that this reads the array.
  }
}

/// As many blocks as the GPU can run at once.
unsigned resident_blocks(unsigned threads) {
  int multiprocessors = 0, each = 0;
  culab::check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  culab::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, fill_rounds,
                                                             static_cast<int>(threads), 0));
  return multiprocessors * each;
}

using Graph = std::shared_ptr<CUgraphExec_st>;

/// A stream makes each launch wait for the one before. A graph can say that they need not, since
/// all write the same value: here the rounds form four chains that run side by side.
Graph graph_of_rounds(double* out, std::size_t n, double x, int count, unsigned threads) {
  constexpr int chains = 4;
  std::array<void*, 3> arguments{static_cast<void*>(&out), &n, &x};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(fill_each),
                                    culab::blocks(n, threads),
                                    threads,
                                    0,
                                    arguments.data(),
                                    nullptr};

  cudaGraph_t plan = nullptr;
  culab::check(cudaGraphCreate(&plan, 0));
  std::array<cudaGraphNode_t, chains> ends{};
  for (int round = 0; round < count; ++round) {
    cudaGraphNode_t before = ends[round % chains];
    culab::check(cudaGraphAddKernelNode(&ends[round % chains], plan, &before,
                                        round < chains ? 0 : 1, &launch));
  }
  cudaGraphExec_t executable = nullptr;
  culab::check(cudaGraphInstantiate(&executable, plan));
  culab::check(cudaGraphDestroy(plan));
  return {executable, cudaGraphExecDestroy};
}

void run(culab::Case& c) {
  const std::size_t n = c[elements];
  const auto count = static_cast<int>(c[rounds]);
  const unsigned threads = c[block];
  const double x = c[value];

  const auto out = c.output<double>("out", n);
  c.expect(out, x);
  c.work(n * sizeof(double) * count);

  const auto launch_each = [&](cudaStream_t stream) {
    for (int round = 0; round < count; ++round) {
      fill_each<<<culab::blocks(n, threads), threads, 0, stream>>>(out.device, n, x);
    }
  };
  const auto launch_pairs = [&](cudaStream_t stream) {
    for (int round = 0; round < count; ++round) {
      fill_pairs<<<culab::blocks((n + 1) / 2, threads), threads, 0, stream>>>(out.device, n, x);
    }
  };
  const auto call_thrust = [&](cudaStream_t stream) {
    for (int round = 0; round < count; ++round) {
      thrust::fill_n(thrust::cuda::par_nosync.on(stream), out.device, n, x);
    }
  };
  const Graph replay = c.wants(graph) ? graph_of_rounds(out.device, n, x, count, threads) : nullptr;
  const unsigned grid =
      c.wants(resident) ? std::min(culab::blocks(n, threads), resident_blocks(threads)) : 0;

  c.measure(cpu([&] { fill_on_cpu(out.host, n, x, count); }),
            one_thread([&](cudaStream_t s) { launch_alone(out.device, n, x, count, s); }),
            many_threads(launch_each), vectorized(launch_pairs),
            graph([&](cudaStream_t s) { culab::check(cudaGraphLaunch(replay.get(), s)); }),
            resident([&](cudaStream_t s) {
              fill_rounds<<<grid, threads, 0, s>>>(out.device, n, x, count);
            }),
            library(call_thrust));
}

}  // namespace

CULAB_EXPERIMENT("fill", "Write a value to every element of an array", run, culab::aligned_buffers,
                 elements, rounds, block, value, cpu, one_thread, many_threads, vectorized, graph,
                 resident, library)
