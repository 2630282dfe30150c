// What the injected library tells the runner about a program. It is private to one build.
//
// Times are nanoseconds of CLOCK_MONOTONIC.
#pragma once

#include <cstdint>
#include <variant>

#include "model/hazard.hpp"
#include "model/instruction_kind.hpp"
#include "trace/record.hpp"

namespace culab::event {

/// Names a text that was sent before, by any of the program's processes. 0 is the empty text. A
/// stack is a text too, with a line for each frame, innermost first: E for the executable or L for
/// a library, the offset in hexadecimal, and the path. For Python it has P, the line and the path;
/// or else @ and the id of a stack of those.
using TextId = std::uint32_t;

/// A piece of a text.
struct Text {
  TextId id = 0;
  std::uint32_t size = 0;
  char bytes[96]{};
};

enum class Action : std::uint8_t {
  other,
  launch,  // Of a kernel or a graph.
  copy,
  blocking_copy,
  fill,
  wait,
  query,  // A wait too, once it succeeds.
  allocate,
  allocate_managed,
  allocate_pinned,
  pin,  // Memory that the program has already.
  free,
  reset,
  load,  // Of code, or of CUDA itself.
  read_error,
  record_event,
  time_events,
  begin_capture,
  end_capture,
};

/// A call to CUDA that no other one made. Quick ones that do nothing of note are not sent.
struct Call {
  std::uint64_t start = 0, end = 0;
  std::uint32_t order = 0, thread = 0;
  TextId function = 0, stack = 0;
  Action action = Action::other;
  bool made_context = false;
  bool never_waits = false;  // Although others of its action may.
  int error = 0;
  TextId reason = 0;          // The driver's own words for the error.
  std::uint64_t address = 0;  // Of what was allocated or freed, or where a plain copy goes.
  std::uint64_t bytes = 0;    // That were allocated; of a launch, shared memory.
  TextId kernel = 0;
  unsigned grid[3]{}, block[3]{};
  int host_argument = 0;  // The first, from 1, that holds an address in plain host memory.
  int value = 0;          // That cudaMemset was given.
};

struct GpuWork {
  Record record;  // Its `kernel` is null.
  TextId kernel = 0;
};

/// Managed memory moved.
struct Migration {
  std::uint64_t start = 0, end = 0, address = 0, bytes = 0;
  bool to_gpu = false;
};

struct ClockRead {
  std::uint64_t time = 0;
  std::int64_t reading = 0;    // What the program was told, in nanoseconds.
  std::uint64_t overhead = 0;  // What the library's slow steps had cost this thread by then.
  std::uint32_t thread = 0;
  TextId stack = 0;
};

/// The program asked for the time in whole seconds, which is too coarse for a timer.
struct DateRead {};

/// The process that started CUDA holds a Python interpreter.
struct UsesPython {};

/// It starts a profiler of its own, which wants CUPTI too.
struct UsesProfiler {};

/// An NVTX range has ended.
struct Range {
  std::uint64_t start = 0, end = 0;
  TextId name = 0;
  std::uint32_t depth = 0;  // The ranges around it.
};

/// Python has imported a module, and no other import asked for it.
struct Import {
  std::uint64_t start = 0, end = 0;
  TextId name = 0;
};

/// The driver started, or the tracer did.
struct StartUp {
  std::uint64_t start = 0, end = 0;
  std::uint32_t thread = 0;
  bool tracer = false;
  TextId problem = 0;  // Why nothing is traced.
};

/// The library waited for the GPU, because the program was about to leave it.
struct Settled {
  int error = 0;
  TextId stack = 0;  // Of the reset; 0 at the exit.
};

/// A signal is ending the process.
struct Signal {
  std::uint64_t address = 0;
  TextId stack = 0;
  bool inside_cuda = false;
};

/// It tried to read more input than there was.
struct InputEnded {};

/// CUPTI had no room for some records.
struct RecordsDropped {};

/// CUPTI will not count the moves of managed memory.
struct MigrationsRefused {};

/// The last that is sent of one of the kernels to explain, by its index.
struct Counted {
  std::uint32_t kernel = 0;
  TextId counters = 0;  // The bytes of a Counters; none after samples.
  TextId launch = 0;    // The bytes of a Record.
};

struct Sampled {
  std::uint32_t kernel = 0;
  TextId path = 0;
  unsigned line = 0;
  TextId stall = 0;
  double count = 0;
  InstructionKind kind = InstructionKind::other;
  TextId mark = 0;
};

/// A piece of work that a stream was given, or the host's own access.
struct Step {
  TextId stack = 0, what = 0, kernel = 0;
  std::uint32_t stream = 0;
};

/// As in model/hazard.hpp.
struct Suspect {
  HazardKind kind = HazardKind::unknown;
  Doubt doubt = Doubt::all;
  Step first, second;
};

using Event = std::variant<Text, Call, GpuWork, Migration, ClockRead, DateRead, UsesPython,
                           UsesProfiler, Range, Import, StartUp, Settled, Signal, InputEnded,
                           RecordsDropped, MigrationsRefused, Counted, Sampled, Suspect>;

}  // namespace culab::event
