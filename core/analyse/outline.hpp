// As much of a run as a comparison needs, which is a fraction of its memory.
#pragma once

#include <memory>
#include <set>

#include "model/program_inputs.hpp"
#include "model/run.hpp"

namespace culab {

struct Outline {
  /// How a time was measured.
  struct Method {
    Timer timer = Timer::wall;
    Cache cache = Cache::warm;
    int version = 0;
    bool repeated = false;  // In several processes.
    bool unsteady = false;  // It has many outliers, and its interval comes from one process.
    std::size_t samples = 0;
    double resolution = 0;
  };

  struct Row {
    std::string_view experiment, variant, label, gpu, card, message;  // Into `texts`.
    Params params, tuned;
    Status status = Status::ok;
    bool verified = false, reference = false, expected = false;
    std::optional<Interval> seconds;
    Method method;
    double bytes = 0, flops = 0;
    std::string_view piped;  // The size and digest of a program's input, if it came by a pipe.
    bool traced = false;     // While it was timed.
    bool debug = false;

    struct OfProgram {
      std::optional<GpuTimes> gpu_times;
      Boxed<OutputDigests> output_digests;
    };
    Boxed<OfProgram> program;
    Boxed<Counters> counters;  // Of its longest kernel, if that was explained.
  };

  /// What the checks made of one variant, in all its cases.
  struct Checked {
    Strings faults;  // The kind of each warning or, for `fragile`, its first sentence.
    std::map<std::string, Check> tolerances;  // The widest, by buffer, in the first cases.
  };

  Run run;  // Without its results.
  std::vector<Row> rows;
  std::unique_ptr<std::set<std::string>> texts = std::make_unique<std::set<std::string>>();
  std::map<std::string, Strings> varying, unlabelled;  // As a View has them, for each experiment.
  std::map<std::pair<std::string, std::string>, Checked> checked;  // By experiment and variant.
  bool several_gpus = false;
  std::map<std::string, ProgramInputs> program_inputs;  // By experiment; from the run's config.

  /// Tells the row from the others of its run.
  [[nodiscard]] std::string name_of(const Row& row) const;
};

Outline outline_of(Run run);

/// Drops what `outline_of` will not need, while a large run is being read.
void slim(Result& result);

}  // namespace culab
