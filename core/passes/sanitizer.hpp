// Runs any subject under compute-sanitizer. Which tools to run, and for how long, is the subject's
// choice.
#pragma once

#include "base/files.hpp"
#include "passes/pass.hpp"

namespace culab {

constexpr const char* sanitizer_not_found =
    "compute-sanitizer was not found. It comes with the CUDA Toolkit; put it on PATH.";

struct SanitizerRun {
  SanitizerTool tool = SanitizerTool::memcheck;
  double limit = 0;
  std::string remedy;  // For a run that passes the limit.
  Strings flags{"--show-backtrace=device"};
  Strings kernels;      // The symbols of those to watch. Without any, all are.
  Strings left_out;     // Parts of the symbols of those not to watch.
  Strings environment;  // NAME=VALUE
};

/// What a tool saw of a job.
struct Sanitized {
  Attempt attempt;
  std::optional<Diagnosis> diagnosis;  // If the tool started.
  std::optional<Gap> gap;              // Unless it watched the whole job.
};

Sanitized watch_with_sanitizer(Bench& bench, Job job, const SanitizerRun& run);

/// The same for one variant in the measured case.
Evidence run_sanitizer(Bench& bench, const Evidence& row, const SanitizerRun& run);

Gap sanitizer_gap(SanitizerTool tool, const std::string& why);

/// For a kernel that racecheck would blame for a hand-over that is right.
Gap hand_over_gap(const std::string& kernel);

/// What goes before the command to watch. The tool writes its log to `folder`.
Strings sanitizer_command(const os::Path& sanitizer, const SanitizerRun& run, bool thorough,
                          const os::Path& folder);

/// Why the tool cannot watch a kernel on the GPU that the environment chooses, or nothing.
std::string try_sanitizer(const os::Path& sanitizer, const Strings& environment);

/// Complaints of one kind at one place become one complaint, which names the first thread.
std::vector<Complaint> read_sanitizer_log(std::string_view log);

/// Why the tool itself failed, or nothing.
std::string sanitizer_problem(std::string_view log);

}  // namespace culab
