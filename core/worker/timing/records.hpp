// Reads the tracer's records: how long a run took, and what it asked of the GPU and the host.
// It needs no GPU. Times are in nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/result.hpp"
#include "trace/record.hpp"

namespace culab {

/// The kernels that the stopwatch launches before and after each run.
constexpr std::string_view gate_name = "culab_gate", end_mark_name = "culab_end_mark";

enum class Purpose : std::uint8_t { launch, wait, join, allocate, callback };

/// From the name of a function of CUDA's. Whatever is none of the others counts as launching.
Purpose purpose_of(std::string_view function);

/// A call that the host made to CUDA.
struct ApiCall {
  std::uint64_t start = 0, end = 0;
  std::uint32_t order = 0;
  std::uint32_t thread = 0;
  Purpose purpose = Purpose::launch;
  bool not_ready = false;  // It asked whether work had finished, and that had not.
};

struct Trace {
  std::vector<Record> records;  // By order.
  std::vector<ApiCall> calls;   // By start.
  std::uint32_t default_stream = 0;
};

/// It points into a trace.
struct TracedRun {
  Record gate, end_mark;
  std::span<const Record> work;
};

/// In the order of running. One that failed midway is left out.
std::vector<TracedRun> find_runs(const Trace& trace);

/// From the start of its first work to the end of its last. Nothing if a timestamp is missing.
std::optional<double> seconds_of(const TracedRun& run);

/// Of a run on an idle GPU, with the gate open.
Census take_census(const Trace& trace, const TracedRun& run);

bool uses_other_streams(const TracedRun& run);

/// Adds what shows in a run for which the gate was held for `gate_hold` after it was queued.
void add_stream_order(Census& census, const TracedRun& run);
constexpr double gate_hold = 60e-6;

/// Whether another thread was still launching when the variant had returned.
bool has_late_launch(const Trace& trace, const TracedRun& run);

}  // namespace culab
