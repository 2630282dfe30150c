// Mistakes that a one-off program does not notice, each beside its fix.
#include <algorithm>
#include <array>
#include <culab/plugin.cuh>
#include <tuple>

#include "later.cuh"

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

// These are timed, since they make code look fast.
constexpr culab::Variant stale_counter{"stale_counter",
                                       "A work queue whose counter is never reset"};
constexpr culab::Variant reset_counter{"reset_counter", "The fix: set it to 0 in every run"};
constexpr culab::Variant unset_maximum{"unset_maximum",
                                       "A maximum that starts from whatever the output holds"};
constexpr culab::Variant set_maximum{"set_maximum", "The fix: start from the lowest float"};
constexpr culab::Variant unset_shared{"unset_shared",
                                      "A count in shared memory that is never cleared"};
constexpr culab::Variant cleared_shared{"cleared_shared",
                                        "The fix: clear it, then __syncthreads()"};
constexpr culab::Variant works_in_input{"works_in_input",
                                        "Keeps its running maxima in the input's first row"};
constexpr culab::Variant works_in_output{"works_in_output", "The fix: keep them in the output"};
constexpr culab::Variant unjoined_stream{"unjoined_stream",
                                         "Launches on a stream that nothing waits for"};
constexpr culab::Variant joined_stream{"joined_stream",
                                       "The fix: fork and join that stream with events"};

// These are right on the inputs that are measured, and only a probe shows the mistake.
constexpr culab::Variant dropped_tail{"dropped_tail", "Each thread writes four elements"};
constexpr culab::Variant kept_tail{"kept_tail", "The fix: also write what is left over"};
constexpr culab::Variant maximum_from_zero{"maximum_from_zero", "A maximum that starts from 0"};

constexpr std::array lessons{stale_counter,    reset_counter,  unset_maximum,  set_maximum,
                             unset_shared,     cleared_shared, works_in_input, works_in_output,
                             unjoined_stream,  joined_stream,  dropped_tail,   kept_tail,
                             maximum_from_zero};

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

/// A second stream. It lasts as long as the process.
struct SideStream {
  SideStream() {
    culab::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    culab::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  }

  /// What `second` gets from now on waits for what `first` has so far.
  void order(cudaStream_t first, cudaStream_t second) const {
    culab::check(cudaEventRecord(event, first));
    culab::check(cudaStreamWaitEvent(second, event));
  }

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
};

/// A body that first says what is wrong with it.
auto explained(const culab::Case& c, const char* note, auto launch) {
  return [&c, note, launch](cudaStream_t s) {
    c.note(note);
    launch(s);
  };
}

auto launch_mistakes(const culab::Case& c, culab::Buffer<float> out) {
  const std::size_t n = out.size;

  const unsigned enough = culab::blocks(n, largest_block),
                 capped = std::min(enough, old_grid_limit);
  const auto checked = [=](unsigned grid, unsigned block) {
    return [=](cudaStream_t s) { fill_checked<<<grid, block, 0, s>>>(out.device, n); };
  };
  return std::tuple(
      no_bounds_check(explained(
          c,
          "A grid is made of whole blocks, so its last block has threads to spare. They write into "
          "whatever follows the array, and CUDA reports nothing as long as that memory is mapped. "
          "Test the index against the length.",
          [=](cudaStream_t s) { fill_unchecked<<<enough, largest_block, 0, s>>>(out.device); })),
      bounds_check(checked(enough, largest_block)),
      capped_grid(
          explained(c,
                    "65,535 blocks was the limit on the earliest GPUs, and the cap lives on in "
                    "copied code. It works until the array outgrows 67,107,840 elements; then the "
                    "tail is left unwritten. Drop the cap, or let each thread loop.",
                    checked(capped, largest_block))),
      grid_stride(
          [=](cudaStream_t s) { fill_striding<<<capped, largest_block, 0, s>>>(out.device, n); }),
      oversized_block(explained(
          c,
          "A block holds at most 1,024 threads. With more, the kernel never starts, and a program "
          "that does not call cudaGetLastError times a launch that did nothing.",
          checked(culab::blocks(n, 2048), 2048))),
      legal_block(checked(culab::blocks(n, 256), 256)));
}

auto tail_mistake(const culab::Case& c, culab::Buffer<float> out) {
  const auto in_fours = [=](bool with_tail) {
    return [=](cudaStream_t s) {
      fill_in_fours<<<culab::blocks(out.size, std::size_t{4} * threads), threads, 0, s>>>(
          out.device, out.size, with_tail);
    };
  };
  return std::tuple(
      dropped_tail(explained(c,
                             "n / 4 rounds down, so up to three elements at the end belong to no "
                             "thread. Benchmarks use round sizes, at which none is left over.",
                             in_fours(false))),
      kept_tail(in_fours(true)));
}

auto counter_mistake(const culab::Case& c, culab::Buffer<float> out) {
  const auto from_queue = [=](bool reset) {
    return [=](cudaStream_t s) {
      unsigned* next = nullptr;
      culab::check(cudaGetSymbolAddress(reinterpret_cast<void**>(&next), next_item));
      if (reset) culab::check(cudaMemsetAsync(++next, 0, sizeof *next, s));
      fill_from_queue<<<8, threads, 0, s>>>(out.device, out.size, next);
    };
  };
  return std::tuple(
      stale_counter(explained(
          c,
          "The first run empties the queue. Every later one finds it empty and does nothing, very "
          "fast, while the first run's answer is still in the array. Sums and flags go stale too.",
          from_queue(false))),
      reset_counter(from_queue(true)));
}

auto stream_mistake(const culab::Case& c, culab::Buffer<float> out) {
  const auto on_side = [=](bool join) {
    return [=](cudaStream_t s) {
      static const SideStream side;
      if (join) side.order(s, side.stream);
      fill_checked<<<culab::blocks(out.size, threads), threads, 0, side.stream>>>(out.device,
                                                                                  out.size);
      if (join) side.order(side.stream, s);
    };
  };
  return std::tuple(
      unjoined_stream(explained(
          c,
          "Events time only their own stream. Work on another runs outside them, so a one-off "
          "program reads almost nothing, and a later kernel may use the array too early.",
          on_side(false))),
      joined_stream(on_side(true)));
}

auto memory_mistakes(culab::Case& c) {
  constexpr std::size_t rows = 64, n = rows * threads;
  const auto in = c.input<float>("in", {rows, threads}, culab::uniform(0, 1));
  const auto maxima = c.output<float>("maxima", threads);
  const auto count = c.output<unsigned>("count", 1);
  c.expect(maxima, [&](std::size_t column) {
    float largest = -FLT_MAX;
    for (std::size_t i = column; i < n; i += threads) largest = std::max(largest, in.host[i]);
    return largest;
  });
  c.expect(count, std::count_if(in.host, in.host + n, [](float x) { return x >= 0.5F; }));

  const auto maximum = [=](Start start) {
    return [=](cudaStream_t s) {
      column_maxima<<<1, threads, 0, s>>>(in.device, maxima.device, rows, start);
    };
  };
  const auto counting = [=](bool clear) {
    return [=](cudaStream_t s) {
      count_large<<<1, threads, 0, s>>>(in.device, n, count.device, clear);
    };
  };
  const auto folding = [=](float* work) {
    return [=](cudaStream_t s) {
      fold_maxima<<<1, threads, 0, s>>>(in.device, work, maxima.device, rows);
    };
  };
  return std::tuple(
      unset_maximum(
          explained(
              c,
              "It is right if the output starts as zeros, as NaN, or as its own last answer, which "
              "is "
              "all that a test is likely to give it. It fails on memory that held larger values.",
              maximum(Start::from_output)))
          .writes(maxima),
      maximum_from_zero(explained(c,
                                  "Random test data nearly always hold a positive value. In a "
                                  "column that has none, the result is 0, which is not in it.",
                                  maximum(Start::from_zero)))
          .writes(maxima),
      set_maximum(maximum(Start::from_lowest)).writes(maxima),
      unset_shared(
          explained(
              c,
              "Shared memory starts with what the last kernel left. In a new process that is often "
              "zeros, so the mistake shows only once other kernels have run.",
              counting(false)))
          .writes(count),
      cleared_shared(counting(true)).writes(count),
      works_in_input(explained(c,
                               "Its answer is right, but whatever runs next gets other data, and "
                               "in a benchmark that "
                               "is every later run of every variant.",
                               folding(const_cast<float*>(in.device))))
          .writes(maxima),
      works_in_output(folding(maxima.device)).writes(maxima));
}

void run(culab::Case& c) {
  const auto out = c.output<float>("out", c[elements]);
  c.expect(out, 1.0F);

  auto fills = std::tuple_cat(launch_mistakes(c, out), tail_mistake(c, out),
                              counter_mistake(c, out), stream_mistake(c, out));
  std::apply([&](auto&... bodies) { (bodies.writes(out), ...); }, fills);
  const bool timed = std::ranges::any_of(lessons, [&](const auto& one) { return c.wants(one); });
  std::apply([&](const auto&... bodies) { timed ? c.measure(bodies...) : c.observe(bodies...); },
             std::tuple_cat(fills, memory_mistakes(c)));
}

}  // namespace

CULAB_EXPERIMENT("mistakes", "Mistakes that hide in one-off programs, each beside its fix", run,
                 elements, no_bounds_check, bounds_check, capped_grid, grid_stride, oversized_block,
                 legal_block, stale_counter, reset_counter, unset_maximum, set_maximum,
                 unset_shared, cleared_shared, works_in_input, works_in_output, unjoined_stream,
                 joined_stream, dropped_tail, kept_tail, maximum_from_zero)
