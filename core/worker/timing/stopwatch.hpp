// Times one run of work on the GPU, by kernel records, events or the wall clock.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "worker/gpu.hpp"
#include "worker/memory/region.hpp"

namespace culab {

/// How a run is made.
struct Conditions {
  Timer timer = Timer::wall;
  Cache cache = Cache::warm;
  bool gated = false;    // Queue it whole before it starts, so that the host's pace is not timed.
  bool drained = false;  // It ends when the whole GPU is idle, and not only its stream.
  bool patient = false;  // The gate allows for a host that is slow to queue it, as Python is.

  auto operator<=>(const Conditions&) const = default;
};

struct Reading {
  double seconds = 0;
  bool gate_gave_up = false;
};

class Stopwatch {
 public:
  using Body = std::function<void(cudaStream_t)>;

  explicit Stopwatch(const Gpu& gpu);

  struct Request {
    Conditions conditions;
    std::size_t runs = 1;  // Fetching kernel records costs the same for one run as for several.
    std::function<void()> before_each = [] {};
    std::optional<unsigned char> shared_poison;
    double hold = 0;  // Seconds for which the gate stays shut when all is queued.
  };

  /// A run whose records lack a timestamp gives no reading.
  std::vector<Reading> time(const Request& request, const Body& body);

  /// One run, after which the GPU is idle. Its kernel records are left to the caller.
  void rehearse(const Request& request, const Body& body);

  /// Seconds that the same launches take when their kernels are empty.
  double launch_floor(Conditions conditions, const Census& census);

  /// The step of the timer, which is about 1 µs before Hopper and 32 ns since. It is measured once.
  double tick(Timer timer);

 private:
  Reading run(const Request& request, const Body& body);
  void flush_cache();
  bool behind_gate(const Request& request, const std::function<void()>& enqueue);
  double typical(const Conditions& conditions, const Body& body);
  double time_empty_graph(const Conditions& conditions, std::size_t nodes);

  const Gpu& gpu_;
  Region gate_;
  std::optional<Region> eviction_;
  cudaEvent_t start_ = nullptr, stop_ = nullptr;
  std::map<std::tuple<Conditions, bool, std::size_t>, double> floors_;
  std::map<Timer, double> ticks_;
};

}  // namespace culab
