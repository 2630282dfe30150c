// What was seen of a program. Times are in seconds, from the start of its traced run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/names.hpp"
#include "base/text.hpp"
#include "model/kernel.hpp"
#include "model/source_line.hpp"

namespace culab {

/// "fill.cu:15", or nothing.
inline std::string format_place(const SourceLine& place) {
  return place.line > 0 ? place.file + ":" + std::to_string(place.line) : "";
}

inline bool is_python(const SourceLine& place) {
  return place.file.ends_with(".py");
}

/// The launches of one kernel, or of a graph, from one line.
struct KernelSite {
  SourceLine place;
  Kernel kernel;     // Its shape is that of the longest launch.
  bool own = false;  // The user wrote it, as far as its launch can tell.
  std::size_t launches = 0;
  double host_seconds = 0;  // In launching it, without loading its code.
  double gpu_seconds = 0;
  std::string symbol;       // It is never stored.
  std::string operation;    // The operator of PyTorch that launched it: "aten::sin_".
  std::size_t escaped = 0;  // Launches that ran at once, while their thread was capturing a graph.
};

CULAB_NAMED_ENUM(Direction, to_gpu, to_host, on_gpu, fill);

/// The copies or memsets of one line, in one direction.
struct CopySite {
  SourceLine place;
  bool own = false;
  Direction direction = Direction::to_gpu;
  bool pageable = false;
  std::size_t count = 0;
  double bytes = 0;
  double seconds = 0;      // On the GPU.
  double block_bytes = 0;  // Of the device block that the first was to, if it began at its start.
  std::size_t after_launch = 0;  // Those with a launch between them and the one before.
};

/// A cudaMemset whose value says more than the one byte that is used.
struct WideMemset {
  SourceLine place;
  int value = 0;
};

/// What one line allocated, if some was never freed, moved back and forth, or allocated anew.
struct MemorySite {
  SourceLine place;
  bool own = false;
  std::size_t unfreed = 0;
  std::size_t most_unfreed = 0;  // That came by one path of calls.
  double unfreed_bytes = 0;
  std::size_t round_trips = 0;  // Of managed memory, in its busiest block.
  double moved_bytes = 0;
  std::size_t renewals = 0;  // Allocations that came after one of its blocks had been freed.
  double allocating_seconds = 0;
  double freeing_seconds = 0;  // With any wait for the GPU.
};

struct FailedCall {
  SourceLine place;
  std::string function;
  int error = 0;
  std::string explanation;  // The error's name and meaning.
  std::string reason;       // The driver's words on this call.
  std::size_t count = 0;
  bool own = false;
  std::optional<bool> dropped;  // Whether its result is never read, if that can be told.
  bool seen = false;            // cudaGetLastError gave it.
  bool last = false;            // No call failed later, and no work came after it.
  bool freed_before = false;    // It freed what had been freed.
  double bytes = 0;             // That it asked for; of a launch, shared memory.

  // Of a launch:
  std::string kernel;
  std::string bad_shape;   // What no card allows in it.
  bool recovered = false;  // It was launched before, or any kernel was afterwards.
};

/// From one reading of a clock to the next, if CUDA did something between. Sums over `count` times.
struct TimedStretch {
  SourceLine place;  // Of the second reading.
  int start_line = 0;
  std::size_t count = 0;
  double seconds = 0;           // On the wall clock, without the tracer's own slow steps.
  double start_up_seconds = 0;  // Of those.
  bool works = false;           // It allocates, copies or launches.
  std::string unfinished;       // The kernel that nothing had waited for, if it was one.
  double late_seconds = 0;      // By which the GPU finished after the reading.
  bool truly_timed = false;     // The program also took the whole time of that work.
  double longest_work = 0;      // The GPU's time for the longest kernel or copy in it.
};

struct GpuFault {
  int error = 0;
  std::string explanation;
  SourceLine place;      // Of the call that met it.
  SourceLine assertion;  // That failed, if one did.
  bool noticed = false;  // A result that the program read gave it.
};

/// A launch that is named in a finding.
struct Launch {
  SourceLine place;
  std::string kernel;
  int host_argument = 0;  // From 1; 0 if no argument points to plain host memory.
};

/// What time goes to. Each moment counts once, for the first of these that was under way.
CULAB_NAMED_ENUM(Use, kernels, copies, start_up, launching, other_calls, imports, host);

/// A stretch of the timeline. Neighbours may have been joined.
struct TimelineSpan {
  std::size_t lane = 0, name = 0;  // Indices into the timeline's lists.
  Use use = Use::host;
  double start = 0, end = 0;
  std::size_t count = 1;
};

struct Timeline {
  Strings lanes, names;
  std::vector<TimelineSpan> spans;
};

/// Seconds for each use.
struct Shares {
  double kernels = 0, copies = 0, start_up = 0, launching = 0, other_calls = 0, host = 0;
  double imports = 0;  // Of Python's modules.

  [[nodiscard]] double total() const {
    return kernels + copies + start_up + launching + other_calls + imports + host;
  }
};

/// The host's time in all calls of one function of CUDA, or in all NVTX ranges of one name.
struct TimeTotal {
  std::string name;
  std::size_t count = 0;  // 0 if only the slow ones were seen.
  double seconds = 0;
};

/// All launches of one kernel that the user wrote, from any line or graph.
struct OwnKernel {
  std::string symbol;
  std::size_t first = 0;  // The kernels of any kind that were launched before its first launch.
  std::size_t launches = 0;
  double seconds = 0;
  bool uses_shared_memory = false;
  bool hands_over =
      false;  // Between its threads, with a fence and a flag. The race detector tells.
};

/// What tells which check runs a program needs. It is never stored.
struct Habits {
  std::vector<OwnKernel> kernels;  // In the order of their first launches.
  std::size_t streams = 0;         // That were given work.
  bool shares_memory = false;      // With the GPU: pinned, registered or managed.
  bool works_after_free = false;   // It launches or copies after it has freed device memory.
  bool reads_clocks = false;       // A clock of the host, or the time between events.
  bool is_python = false;
};

struct ProgramTrace {
  bool partial = false;  // It misses some of what the program did, so its totals are too low.
  Shares shares;
  std::size_t launches = 0;     // With those of sites that were left out for being many.
  std::size_t kernel_runs = 0;  // With each kernel of a graph.
  double kernel_seconds = 0, copy_seconds = 0;
  std::vector<KernelSite> kernels;  // Longest first.
  std::vector<CopySite> copies;     // Longest first.
  std::vector<MemorySite> memory;
  std::vector<FailedCall> failures;  // In order.
  std::vector<TimedStretch> timers;
  std::optional<GpuFault> fault;
  std::vector<Launch> unfinished;  // What nothing had waited for at the fault, or else at the end.
  bool waiting = false;            // It was stopped inside a call to CUDA.
  std::string lost_output;
  std::optional<SourceLine>
      device_memory_touched;  // Where the block that the host faulted on was made.
  Timeline timeline;
  double largest_block = 0;  // In bytes, of the device memory that it allocated.
  Habits habits;
  std::vector<TimeTotal> calls, ranges;  // Longest first.
  std::vector<WideMemset> wide_memsets;
  bool lacks_lines = false;  // Its executable called CUDA, and no call has a line.
};

struct CompilerWarning {
  SourceLine place;
  std::string text;  // From the word "warning" on: "warning #181-D: argument is incompatible".
};

/// What a program was given through a pipe. The bytes themselves are never stored.
struct PipedInput {
  std::size_t bytes = 0;
  std::string digest;
};

struct Observed {
  std::string ending;  // "exited with code 3". Empty if it ended well.
  bool killed = false, timed_out = false;
  SourceLine stopped_at;  // Where a signal found it.
  std::string errors;     // Its standard error.
  std::optional<PipedInput> input;
  Strings output_files;  // In the run's folder, with all that it printed.
  std::optional<ProgramTrace> trace;
  std::vector<CompilerWarning> compiler_warnings;
};

}  // namespace culab
