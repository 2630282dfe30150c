// The runs of a program that only culab wants. Each sees the files and the input that the real run
// sees, and has no effect outside itself.
#pragma once

#include <memory>

#include "execute/outputs.hpp"
#include "subject/program/task.hpp"
#include "subject/program/watch.hpp"

namespace culab {

/// A check run read input that only the real run can be given first.
struct NeedsInput {};

/// No more check runs can be made. The text is the reason, in sentences.
struct ChecksStopped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Why this program can have no check runs on this machine, with the remedy; or nothing.
std::string why_no_check_runs(const Program& program);

/// For a reason that ends with what a run tried to do.
std::string explain_refusal_of(std::string_view run, const std::string& tried);

struct CheckRun : Watched {
  std::shared_ptr<const Outputs> outputs;  // Null unless it ran to its end.
};

class CheckRuns {
 public:
  CheckRuns(const ProgramTask& task, StandardInput& input) : task_(task), input_(input) {}

  /// Has later runs see the files as they were before a real run, whose overlay that is.
  void start_from(os::Path earlier) { earlier_ = std::move(earlier); }

  /// `purpose` is shown, and `shared` are temporary folders that it may really write to. May throw
  /// NeedsInput, ChecksStopped, Interrupted or std::system_error.
  CheckRun run(std::string_view purpose, os::Command command, double limit,
               Listeners listeners = {}, const Strings& shared = {});

 private:
  const ProgramTask& task_;
  StandardInput& input_;
  os::Path earlier_;
};

/// Gives the profiles, and a gap if some were not read. Throws what a check run throws.
Evidence explain_program(CheckRuns& checks, os::Command command, const ProgramTrace& trace,
                         const Job& job);

}  // namespace culab
