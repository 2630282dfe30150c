// How a time was measured, and what the run that was timed asks of the GPU.
#pragma once

#include <cstdint>
#include <optional>

#include "base/boxed.hpp"
#include "base/names.hpp"
#include "model/kernel.hpp"

namespace culab {

enum class Timer : std::uint8_t { automatic, kernel, events, wall };
CULAB_NAMED_ENUM(Cache, cold, warm);

constexpr auto names_of(Timer /*unused*/) {
  return words("auto", "kernel", "events", "wall");
}
/// What one run of a variant asks of the GPU and of the host, from the tracer's records.
struct Census {
  std::size_t launches = 0;  // Kernels and memsets.
  std::size_t copies = 0;
  std::size_t bus_copies = 0;  // Those of the copies that go to or from the host.
  double bus_bytes = 0;        // What those move, in the direction that has more.
  bool pageable = false;       // Whether a copy uses pageable memory, which the host must stage.
  bool graph = false;
  bool waits = false;           // The host waits for the GPU within the run.
  std::vector<Kernel> kernels;  // The few longest, in the order of launching.

  bool unordered = false;  // Some work does not wait for the variant's stream.
  bool unjoined = false;   // Neither the variant nor its stream waits for some work.
  double gpu_seconds = 0;  // For which the GPU is busy.

  // For which the GPU stands idle, by cause. Each is 0 unless it passes `least_host_work`.
  double host_seconds = 0;        // The variant's own code, and its stream callbacks.
  double allocation_seconds = 0;  // CUDA's calls that allocate and free.
  double unrecorded_seconds = 0;  // Stream work that leaves no record, such as a prefetch.

  double first_run_seconds = 0;  // For which the GPU was busy in the first run.
  bool first_run_launched_more = false, first_run_copied_more = false;
};

constexpr double least_host_work = 100e-6;

/// Whether the GPU waits for the host in a run, which a gate or kernel records would hide.
inline bool waits_for_host(const Census& census) {
  return census.host_seconds > 0 || census.allocation_seconds > 0;
}

/// Tracing slows many launches and graphs, and does not see the host's part of a copy.
inline bool suits_tracing(const Census& census) {
  return census.launches >= 1 && census.launches <= 4 && census.copies == 0 && !census.graph;
}

inline bool suits_kernel_timer(const Census& census) {
  return suits_tracing(census) && !waits_for_host(census) && census.unrecorded_seconds == 0;
}

/// Raised whenever a change to the method can move a measured time.
constexpr int method_version = 2;

/// How a time was measured.
struct Timing {
  Timer timer = Timer::wall;
  Cache cache = Cache::warm;
  int method = method_version;
  std::size_t samples = 0;
  std::size_t outliers = 0;
  std::size_t throttled = 0;  // Samples taken while the GPU was slowed down.
  int processes = 1;
  bool converged = false;
  bool escaped = false;     // Some work was not ordered within the stream.
  bool traced = false;      // A tracer slowed the run that was timed.
  double resolution = 0;    // Seconds. A smaller difference between two runs means nothing.
  double launch_floor = 0;  // Seconds that as many empty launches take.
  double call_seconds = 0;  // That the host takes to call a Python function: the median.
  double sm_clock = 0;      // Hertz, the lowest seen; 0 if unknown.
  std::string neighbour;    // The variant for whose sake this one was timed with events.
  Boxed<Census> census;
};

/// How far off a time with many outliers may be, as a share of it.
constexpr double unsteady_error = 0.5;

inline bool has_many_outliers(const Timing& timing) {
  return timing.outliers * 5 > timing.samples;
}

/// The unit that does a run's operations. These match the plugin interface.
CULAB_NAMED_ENUM(Arithmetic, unstated, fp32, fp64, tensor_16, tensor_tf32);

/// Of one run, as the plugin states it.
struct Work {
  double bytes = 0;
  double flops = 0;
  double footprint = 0;  // Bytes of the buffers.
  double inputs = 0;     // Those of them that hold starting values.
  int narrowest = 0;     // Bytes of the smallest kind of element in them; 0 if unknown.
  Arithmetic arithmetic = Arithmetic::unstated;
};

}  // namespace culab
