// Three launch mistakes that a one-off program does not notice, each beside its fix.
#include <algorithm>
#include <culab/plugin.cuh>

namespace {

constexpr culab::Int elements{"elements", "Floats in the array", {.value = 100'000, .min = 1}};

constexpr culab::Variant no_bounds_check{"no_bounds_check",
                                         "Every thread writes, even those past the end"};
constexpr culab::Variant bounds_check{"bounds_check", "The fix: if (i < n)"};
constexpr culab::Variant capped_grid{"capped_grid",
                                     "A thread for each element, but at most 65,535 blocks"};
constexpr culab::Variant grid_stride{"grid_stride",
                                     "The fix: each thread loops, so any grid covers the array"};
constexpr culab::Variant oversized_block{"oversized_block", "2,048 threads in a block"};
constexpr culab::Variant legal_block{"legal_block",
                                     "The fix: 256 threads in a block, and more blocks"};

constexpr unsigned largest_block = 1024, old_grid_limit = 65'535;

__global__ void fill_unchecked(float* out) {
  out[culab::thread_index()] = 1;
}

__global__ void fill_checked(float* out, std::size_t n) {
  const std::size_t i = culab::thread_index();
  if (i < n) out[i] = 1;
}

__global__ void fill_striding(float* out, std::size_t n) {
  const std::size_t threads = static_cast<std::size_t>(gridDim.x) * blockDim.x;
  for (std::size_t i = culab::thread_index(); i < n; i += threads) out[i] = 1;
}

void run(culab::Case& c) {
  const std::size_t n = c[elements];
  const auto out = c.output<float>("out", n);
  c.expect(out, 1.0F);

  const unsigned enough = culab::blocks(n, largest_block),
                 capped = std::min(enough, old_grid_limit);
  const auto checked = [&](unsigned grid, unsigned threads) {
    return [&, grid, threads](cudaStream_t s) {
      fill_checked<<<grid, threads, 0, s>>>(out.device, n);
    };
  };
  const auto explained = [&](const char* note, auto launch) {
    return [&c, note, launch](cudaStream_t s) {
      c.note(note);
      launch(s);
    };
  };

  c.observe(
      no_bounds_check(explained(
          "A grid is made of whole blocks, so its last block has threads to spare. They write into "
          "whatever follows the array, and CUDA reports nothing as long as that memory is mapped. "
          "Test the index against the length.",
          [&](cudaStream_t s) { fill_unchecked<<<enough, largest_block, 0, s>>>(out.device); })),
      bounds_check(checked(enough, largest_block)),
      capped_grid(
          explained("65,535 blocks was the limit on the earliest GPUs, and the cap lives on in "
                    "copied code. It works until the array outgrows 67,107,840 elements; then the "
                    "tail is left unwritten. Drop the cap, or let each thread loop.",
                    checked(capped, largest_block))),
      grid_stride(
          [&](cudaStream_t s) { fill_striding<<<capped, largest_block, 0, s>>>(out.device, n); }),
      oversized_block(explained(
          "A block holds at most 1,024 threads. With more, the kernel never starts, and a program "
          "that does not call cudaGetLastError times a launch that did nothing.",
          checked(culab::blocks(n, 2048), 2048))),
      legal_block(checked(culab::blocks(n, 256), 256)));
}

}  // namespace

CULAB_EXPERIMENT("mistakes", "Launch mistakes that hide in one-off programs, each beside its fix",
                 run, elements, no_bounds_check, bounds_check, capped_grid, grid_stride,
                 oversized_block, legal_block)
