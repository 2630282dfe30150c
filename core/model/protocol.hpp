// What the runner and a worker say to each other: a line of JSON each. It is private to one build.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "model/run.hpp"

namespace culab {

CULAB_NAMED_ENUM(
    Mode,
    measure,   // Verify, take a census under the tracer, and time what tracing does not disturb.
    untraced,  // Verify and time, in a process that never traced.
    profile,   // Run each once with no guards, poison or timing, for the user's profiler to watch.

    // The rest are for passes, and time nothing. These three are the last that a process runs.
    survey,   // Only set the case up, and tell the sizes of its buffers.
    probe,    // Verify briefly, and tell how near the outputs came.
    perturb,  // Verify, and then change the inputs between runs.

    // Each of these has a process of its own.
    verify,   // Only verify, starting with another poison.
    decoy,    // Run each first on made-up inputs, and tell whether it is right even so.
    bare,     // Run each once with no guards or poison, under the job's tool if it has one.
    explain,  // The same, and then run each again for its counters.
    trace     // Run each once, and record all that it asks of CUDA.
);

constexpr bool is_for_pass(Mode mode) {
  return mode > Mode::profile;
}

constexpr bool is_probe(Mode mode) {
  return is_for_pass(mode) && mode <= Mode::perturb;
}

constexpr bool needs_own_process(Mode mode) {
  return is_for_pass(mode) && !is_probe(mode);
}

constexpr bool is_unchecked(Mode mode) {
  return mode == Mode::profile || mode >= Mode::bare;
}

/// Some variants of one case, and what to do with them.
struct Job {
  Params params;
  Strings variants;
  Measure measure;
  Mode mode = Mode::measure;
  std::map<std::string, Census>
      census;  // For an untraced job, or to explain: what a traced one counted.
  std::map<std::string, std::string> files;  // The path of each that a parameter names.
  std::vector<BuiltKernel> kernels;          // One for each that the plugin declares.

  /// Makes it a trial of its one variant, which is checked less and timed briefly: only twice, if
  /// it takes more than this many seconds. 0 stands for no limit.
  std::optional<double> trial;

  Inputs inputs;
  double most_elements = 0;     // Of a probe, in all its inputs and checked outputs; 0 for any.
  double usual_infinities = 0;  // Among the expected values, without a pattern.
  std::optional<int>
      made_up;  // The set-up gets inputs of one value throughout, in this choice of two.
  std::optional<Nudge> nudge;
  std::map<std::string, double> usual_tolerances;  // Relative, of each output in the measured case.

  // To explain:
  KernelChoice explained;
  bool long_runs = false;  // So CUPTI replays the kernel alone, and not the worker the whole run.
  std::string nvdisasm;

  // These say how to run the process, and are not sent to it.
  double limit = INFINITY;            // In seconds, for each run.
  double limit_to_compile = 0;        // If that is longer, for the set-up and for a first run.
  std::string title;                  // Of a pass's job, to show while it runs: "memcheck".
  Strings tool;                       // What goes before the process's command.
  Strings tool_folders;               // Temporary ones that the tool writes to.
  Strings environment;                // NAME=VALUE
  std::function<bool()> seen_enough;  // Once it is true, a program's run is ended.
};

/// The same case for one variant, in another mode.
inline Job job_for_one(Job job, const std::string& variant, Mode mode) {
  job.variants = {variant};
  job.mode = mode;
  job.census.clear();
  return job;
}

/// What the worker is about to do. It waits for the answer, a count of printed lines, so that the
/// runner knows whose output it reads and whom to blame.
struct Activity {
  std::string variant;  // Empty for the case's set-up.
  bool first_run = false;
};

/// The GPUs that a worker sees, or why there are none.
struct Probe {
  std::vector<Card> cards;
  std::string problem;
};

/// From the worker. One field is set.
struct Message {
  std::optional<SubjectInfo> plugin;
  Strings sources;                     // Beside a plugin in Python: the files that it is made of.
  std::optional<std::string> refusal;  // Why the library is no usable plugin.
  std::optional<Probe> probe;
  std::optional<std::string> explanation;  // Of an error code of CUDA's.
  std::optional<Card> card;
  std::optional<Activity> activity;
  std::optional<Evidence> row;

  /// Ends a job. Variants without a result go to another worker, with this census if it has one.
  struct End {
    bool traced = false;
    bool ruined = false;  // By a GPU fault or a stray write: the worker is of no more use.
    std::string
        unblamed;       // A stray write in timed runs that any of several variants may have made.
    double leaked = 0;  // Bytes of GPU memory that are gone, if a variant may have failed for that.
    std::map<std::string, Census> census;
  };
  std::optional<End> end;
};

/// A line of the journal, after the first, which is a Run without results.
struct JournalEntry {
  std::optional<Card> card;
  std::optional<Result> result;
  std::optional<OpenTrial> trial;
};

}  // namespace culab
