// How fast data moves: across the bus between host and GPU, and within the GPU's own memory.
//
// A byte that crosses the bus counts once. Within one memory, a byte that is read and then written
// counts twice, which makes the rate comparable with that memory's peak.
#include <cstring>
#include <culab/plugin.cuh>
#include <memory>

namespace {

constexpr culab::Int size{
    "size", "Of each array", {.value = 256 << 20, .min = 8, .unit = culab::bytes}};

constexpr culab::Variant to_gpu_pinned{"to_gpu_pinned",
                                       "Host to device, from pinned memory; bytes count once"};
constexpr culab::Variant to_host_pinned{"to_host_pinned",
                                        "Device to host, into pinned memory; bytes count once"};
constexpr culab::Variant both_pinned{"both_pinned",
                                     "Both at once, on two streams; the two directions are added"};
constexpr culab::Variant to_gpu_pageable{"to_gpu_pageable",
                                         "Host to device, from ordinary memory; bytes count once"};
constexpr culab::Variant to_host_pageable{"to_host_pageable",
                                          "Device to host, into ordinary memory; bytes count once"};
constexpr culab::Variant both_pageable{
    "both_pageable",
    "Both with ordinary memory, which keeps them from overlapping; the two are added"};
constexpr culab::Variant device_memcpy{
    "device_memcpy", "cudaMemcpyAsync on the GPU; bytes count twice, read and written"};
constexpr culab::Variant copy_kernel{"copy_kernel",
                                     "out = a in a kernel; bytes count twice, read and written"};
constexpr culab::Variant triad_kernel{"triad_kernel",
                                      "out = a + 3 b in a kernel; all three arrays count"};
constexpr culab::Variant host_memcpy{
    "host_memcpy", "memcpy on one CPU core; bytes count twice, read and written", culab::on_host};

constexpr unsigned block = 256;

// A thread moves 16 bytes at a time, the widest access there is.
__global__ void copy(const double* __restrict__ a, double* __restrict__ out, std::size_t n) {
  const std::size_t i = culab::thread_index();
  if (i < n / 2) reinterpret_cast<double2*>(out)[i] = reinterpret_cast<const double2*>(a)[i];
  if (i == 0 && n % 2 == 1) out[n - 1] = a[n - 1];
}

__global__ void triad(const double* __restrict__ a, const double* __restrict__ b,
                      double* __restrict__ out, std::size_t n) {
  const std::size_t i = culab::thread_index();
  if (i < n / 2) {
    const double2 x = reinterpret_cast<const double2*>(a)[i],
                  y = reinterpret_cast<const double2*>(b)[i];
    reinterpret_cast<double2*>(out)[i] = {x.x + 3 * y.x, x.y + 3 * y.y};
  }
  if (i == 0 && n % 2 == 1) out[n - 1] = a[n - 1] + 3 * b[n - 1];
}

/// A second stream whose work starts after, and ends before, a point in the first. That is what
/// lets events on the first stream time both.
class SideStream {
 public:
  SideStream() {
    culab::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    culab::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() {
    cudaEventDestroy(event_);
    cudaStreamDestroy(stream_);
  }

  cudaStream_t fork_from(cudaStream_t main) { return order(main, stream_); }
  void join(cudaStream_t main) { order(stream_, main); }

 private:
  cudaStream_t order(cudaStream_t first, cudaStream_t second) {
    culab::check(cudaEventRecord(event_, first));
    culab::check(cudaStreamWaitEvent(second, event_));
    return second;
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

void run(culab::Case& c) {
  const std::size_t n = c[size] / sizeof(double), bytes = n * sizeof(double);

  // Every source holds the same values. An array that no chosen variant needs stays empty.
  const auto length = [&](auto... users) { return (c.wants(users) || ...) ? n : 0; };
  const auto a = c.input<double>("a", n, culab::uniform(1, 2));
  const auto destination = [&](const char* name, std::size_t count, culab::Memory memory) {
    const auto buffer = c.output<double>(name, count, memory);
    c.expect(buffer, a.host);
    return buffer;
  };
  const auto out = destination("out", n, culab::device_memory);
  const auto pinned_in = c.input<double>("pinned_in", length(to_gpu_pinned, both_pinned), a.host,
                                         culab::pinned_memory);
  const auto pinned_out =
      destination("pinned_out", length(to_host_pinned, both_pinned), culab::pinned_memory);
  const auto pageable_out =
      destination("pageable_out", length(to_host_pageable, both_pageable), culab::pageable_memory);
  const auto b = c.input<double>("b", length(triad_kernel), culab::uniform(1, 2));
  const auto sum = c.output<double>("sum", b.size);
  c.expect(sum, [&](std::size_t i) { return a.host[i] + 3 * b.host[i]; }, {.rel = 1e-15});

  const auto move = [bytes](double* to, const double* from) {
    return [=](cudaStream_t stream) {
      culab::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    };
  };
  const auto side =
      length(both_pinned, both_pageable) > 0 ? std::make_unique<SideStream>() : nullptr;
  const auto both_ways = [&](double* host_out, const double* host_in) {
    return [&, host_out, host_in](cudaStream_t stream) {
      cudaStream_t other = side->fork_from(stream);
      move(out.device, host_in)(stream);
      move(host_out, a.device)(other);
      side->join(stream);
    };
  };
  const unsigned grid = culab::blocks((n + 1) / 2, block);

  c.measure(
      to_gpu_pinned(move(out.device, pinned_in.host)).writes(out).work(bytes),
      to_host_pinned(move(pinned_out.host, a.device)).writes(pinned_out).work(bytes),
      both_pinned(both_ways(pinned_out.host, pinned_in.host))
          .writes(out, pinned_out)
          .work(2 * bytes),
      to_gpu_pageable(move(out.device, a.host)).writes(out).work(bytes),
      to_host_pageable(move(pageable_out.host, a.device)).writes(pageable_out).work(bytes),
      both_pageable(both_ways(pageable_out.host, a.host)).writes(out, pageable_out).work(2 * bytes),
      device_memcpy(move(out.device, a.device)).writes(out).work(2 * bytes),
      copy_kernel([&](cudaStream_t s) { copy<<<grid, block, 0, s>>>(a.device, out.device, n); })
          .writes(out)
          .work(2 * bytes),
      triad_kernel(
          [&](cudaStream_t s) { triad<<<grid, block, 0, s>>>(a.device, b.device, sum.device, n); })
          .writes(sum)
          .work(3 * bytes),
      host_memcpy([&] { std::memcpy(out.host, a.host, bytes); }).writes(out).work(2 * bytes));
}

}  // namespace

CULAB_EXPERIMENT("bandwidth", "How fast data moves to, from and within the GPU", run,
                 culab::aligned_buffers, size, to_gpu_pinned, to_host_pinned, both_pinned,
                 to_gpu_pageable, to_host_pageable, both_pageable, device_memcpy, copy_kernel,
                 triad_kernel, host_memcpy)
