// What became of one variant in one case.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/boxed.hpp"
#include "base/text.hpp"
#include "model/finding.hpp"
#include "model/profile.hpp"
#include "model/tuning.hpp"
#include "model/value.hpp"

namespace culab {

enum class Status : std::uint8_t { ok, wrong, crashed, timeout, error, skipped };
enum class Timer : std::uint8_t { automatic, kernel, events, wall };
enum class Cache : std::uint8_t { cold, warm };
enum class SanitizerPass : std::uint8_t { memcheck, leaks, racecheck, initcheck, synccheck };

constexpr auto names_of(Status /*unused*/) {
  return words("ok", "wrong", "crashed", "timeout", "error", "skipped");
}
constexpr auto names_of(Timer /*unused*/) {
  return words("auto", "kernel", "events", "wall");
}
constexpr auto names_of(Cache /*unused*/) {
  return words("cold", "warm");
}
constexpr auto names_of(SanitizerPass /*unused*/) {
  return words("memcheck", "leaks", "racecheck", "initcheck", "synccheck");
}

constexpr bool is_failure(Status status) {
  return status != Status::ok && status != Status::skipped;
}

/// What one run of a variant asks of the GPU and of the host, from the tracer's records.
struct Census {
  std::size_t launches = 0;  // Kernels and memsets.
  std::size_t copies = 0;
  std::size_t bus_copies = 0;  // Those of the copies that go to or from the host.
  double bus_bytes = 0;        // What those move, in the direction that has more.
  bool pageable = false;       // Whether a copy uses pageable memory, which the host must stage.
  bool graph = false;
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
  double resolution = 0;    // Seconds. A smaller difference between two runs means nothing.
  double launch_floor = 0;  // Seconds that as many empty launches take.
  double sm_clock = 0;      // Hertz, the lowest seen; 0 if unknown.
  std::string fallback;     // Why kernel records were wanted but not used.
  std::string neighbour;    // The variant for whose sake this one was timed with events.
  std::optional<Census> census;
};

/// The unit that does a run's operations. These match the plugin interface.
enum class Arithmetic : std::uint8_t { unstated, fp32, fp64, tensor_16, tensor_tf32 };

constexpr auto names_of(Arithmetic /*unused*/) {
  return words("unstated", "fp32", "fp64", "tensor_16", "tensor_tf32");
}

/// What limits a time.
enum class Cause : std::uint8_t {
  none,  // It has no time on a GPU.
  unknown,
  launch,
  host,
  copying,
  memory,
  l2,
  l1,
  arithmetic,
  issue,
  latency,
  small_grid,
  low_occupancy,
  uncoalesced,
  bank_conflicts,
  divergence,
  spills,
  atomics,
};

constexpr auto names_of(Cause /*unused*/) {
  return words("none", "unknown", "launch", "host", "copying", "memory", "l2", "l1", "arithmetic",
               "issue", "latency", "small_grid", "low_occupancy", "uncoalesced", "bank_conflicts",
               "divergence", "spills", "atomics");
}

/// Of one run, as the plugin states it.
struct Work {
  double bytes = 0;
  double flops = 0;
  double footprint = 0;  // Bytes of the buffers.
  double inputs = 0;     // Those of them that hold starting values.
  int narrowest = 0;     // Bytes of the smallest kind of element in them; 0 if unknown.
  Arithmetic arithmetic = Arithmetic::unstated;
};

/// How one buffer was compared, and how near it came. All zero if it had to match exactly.
struct Check {
  std::string buffer;
  double absolute = 0;
  double relative = 0;
  double largest_error = 0;
  double largest_share = 0;  // The most of its allowance that any element used.
  std::string reference;     // The variant that gave the expected values, if one did.
};

struct Table {
  std::string title;
  std::vector<Strings> rows;  // Headings first.
};

struct Series {
  std::string title, x_label, y_label, name;
  std::vector<double> x, y;
};

/// One kind of complaint from compute-sanitizer.
struct Complaint {
  std::string what;
  std::string kernel;
  std::string thread;
  std::string location;  // "file:line"
  std::size_t count = 1;
  std::optional<FindingKind> kind;  // Version 1 did not store it.
  bool doubtful = false;            // The tool itself only warns of it.
  std::string source;               // The text of the line.
  bool foreign = false;             // The line is in the toolkit's or the system's headers.
  bool by_host = false;             // It is of a copy or an allocation, and not of a kernel.
  bool far = false;                 // The address is far from any allocation.
  std::string path;                 // Of the file, on this machine. It is never stored.
};

inline SourceLine line_of(const Complaint& complaint) {
  const std::size_t colon = complaint.location.rfind(':');
  if (colon == std::string::npos) return {complaint.location};
  return {complaint.location.substr(0, colon), std::atoi(&complaint.location[colon + 1]),
          complaint.source};
}

/// Whether it proves the code wrong. A race in a library, which has no lines, is taken on trust.
inline bool is_fault(const Complaint& complaint) {
  if (complaint.kind == FindingKind::race)
    return !complaint.doubtful && !complaint.location.empty();
  return complaint.kind == FindingKind::out_of_bounds || complaint.kind == FindingKind::double_free;
}

struct Diagnosis {
  SanitizerPass pass = SanitizerPass::memcheck;
  std::vector<Complaint> complaints;
  std::string problem;  // Why the pass did not run, or not to its end.
};

struct Result {
  std::string experiment;
  std::size_t case_index = 0;
  std::string label;  // Of its case, if the config gave one.
  Params params;
  std::string variant;
  Status status = Status::ok;
  bool verified = false;
  bool reference = false;       // Its output is what the other variants were compared with.
  bool ignores_inputs = false;  // Only from a decoy job: it was right on made-up inputs.
  std::size_t checked_runs = 0;
  std::vector<Check> checks;
  std::string message;
  std::vector<Finding> findings;
  Boxed<Finding> suspicion;  // From a worker, for the runner to confirm. It is never stored.
  std::optional<Interval> seconds;
  std::map<std::string, double> metrics;
  std::string gpu;   // The card's name, which also tells apart the runs of a merged report.
  std::string card;  // Card::id
  std::optional<Timing> timing;
  Work work;
  bool memory_fault = false;  // It faulted the GPU or wrote out of bounds there.
  bool postponed = false;     // It is unfinished, so a resumed run takes it up again.
  Strings notes;
  std::vector<Table> tables;
  std::vector<Series> series;
  std::string output;
  std::vector<Diagnosis> diagnoses;
  Boxed<Observed> program;
  std::vector<Profile> profiles;  // The longest kernel first.
  std::string unexplained;        // Why counters or lines were asked for and not read.
  Params tuned;  // The winner's values, which it ran with in place of those in `params`.
  Boxed<Tuning> tuning;

  // What analysis derives, besides metrics.
  bool expected = false;  // A failure that an expectation asked for.
  Cause cause = Cause::none;
  std::string limit;  // That, in words.
  Strings warnings;
};

inline bool has_finding(const Result& result, Severity severity) {
  return std::ranges::count(result.findings, severity, &Finding::severity) > 0;
}

inline bool has_finding(const Result& result, FindingKind kind) {
  return std::ranges::count(result.findings, kind, &Finding::kind) > 0;
}

/// The first pass of the sanitizer that did not run to its end, or null.
inline const Diagnosis* find_incomplete(const std::vector<Diagnosis>& diagnoses) {
  for (const Diagnosis& diagnosis : diagnoses) {
    if (!diagnosis.problem.empty()) return &diagnosis;
  }
  return nullptr;
}

/// Fails a result, which takes away its time and whatever vouched for it.
inline void mark_failed(Result& result, Status status, const std::string& message) {
  result.status = status;
  result.message = message;
  result.verified = false;
  result.checks.clear();
  result.seconds.reset();
  result.timing.reset();
}

}  // namespace culab
