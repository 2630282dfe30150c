// Every thread prints a line. The lines wait in a buffer on the GPU, and when that is full the
// oldest are overwritten without any error.
#include <cstdio>
#include <culab/plugin.cuh>

namespace {

constexpr culab::Int blocks{"blocks", "Blocks in the grid", {.value = 2, .min = 1, .max = 65'536}};
constexpr culab::Int threads{"threads", "Threads in a block", {.value = 4, .min = 1, .max = 1024}};
constexpr culab::Int buffer{
    "buffer", "Size of the printf buffer", {.value = 1 << 20, .min = 4096, .unit = culab::bytes}};

constexpr culab::Variant gpu{"gpu", "Each thread prints its block and thread numbers"};

constexpr culab::Metric lines{"lines", "Lines that arrived"};
constexpr culab::Metric lost_lines{"lost_lines", "Lines that were printed and never arrived"};

__global__ void hello() {
  printf("Hello from block %u, thread %u\n", blockIdx.x, threadIdx.x);
}

void run(culab::Case& c) {
  culab::check(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, c[buffer]), "setting the printf buffer");
  const unsigned grid = c[blocks], block = c[threads];

  const auto count_lines = [&] {
    const std::uint64_t printed = std::uint64_t{grid} * block, arrived = c.printed_lines();
    culab::require(
        arrived > 0 && arrived <= printed,
        std::to_string(arrived) + " lines arrived from " + std::to_string(printed) + " threads.");
    c.metric(lines, arrived);
    c.metric(lost_lines, printed - arrived);
    c.note(arrived == printed ? "All " + std::to_string(printed) +
                                    " threads said hello. The order of their lines is not defined."
                              : "The printf buffer overflowed silently: only " +
                                    std::to_string(arrived) + " of " + std::to_string(printed) +
                                    " lines arrived. Raise cudaLimitPrintfFifoSize before the "
                                    "first launch, or print less.");
  };
  c.observe(count_lines, gpu([&](cudaStream_t stream) { hello<<<grid, block, 0, stream>>>(); }));
}

}  // namespace

// The buffer's size is fixed once a kernel has printed, so each case gets a fresh process.
CULAB_EXPERIMENT("hello", "Threads print their block and thread numbers", run, culab::fresh_process,
                 blocks, threads, buffer, gpu, lines, lost_lines)
