// The one way in which anything is run. A worker process runs a plugin, a keeper runs a program,
// and tests have an executor that follows a script.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "execute/outputs.hpp"
#include "model/protocol.hpp"

namespace culab {

/// What came of a job.
struct Outcome {
  std::vector<Evidence> rows;
  std::map<std::string, Census> deferred;  // Variants to run again, in a process that never traced.
};

/// What came of one try at a job. Variants that it did not reach have no row.
struct Attempt : Outcome {
  std::set<std::string> started;               // The variants that began to run.
  std::optional<Incident> lost;                // How the process ended before the job did.
  std::string running;                         // The variant at that moment; empty for the set-up.
  std::map<std::string, std::string> printed;  // By each variant, and by the set-up.
  bool reused_process = false;                 // It had run other jobs before.
  double leaked = 0;                           // As in Message::End.
  double compile_seconds = 0;  // Of long set-ups and first runs, if the job has a limit to compile.
  std::string unblamed;        // Damage that any variant without a row may have done.

  // Of a pass's job:
  std::string refusal;  // Why it could not be run. Nothing that it saw counts then.
  double seconds = 0;   // That the process ran for.
  double cost = 0;      // With all that went before and after that.
  std::string folder;   // Where it ran, if that is not culab's own.

  // Of a program's check run:
  std::shared_ptr<const Outputs> outputs;  // Null unless it ran to its end.
  std::vector<Suspect> suspects;
};

class Executor {
 public:
  virtual ~Executor() = default;

  /// Makes ready what jobs with these sets of values need, and calls `ready` with the index of each
  /// as soon as it can run. This may go on beside `attempt`, and `ready` be called by any thread.
  virtual void prepare(const std::vector<Params>& sets,
                       const std::function<void(std::size_t)>& ready) {
    for (std::size_t index = 0; index < sets.size(); ++index) ready(index);
  }

  /// The job's values must have been prepared. May throw Interrupted.
  virtual Attempt attempt(const Job& job) = 0;

  /// Gives the next job a process that has run nothing else.
  virtual void start_afresh() {}
};

/// One try. If the process was lost, those that are to blame for it get their rows too.
Attempt run_once(Executor& executor, const Job& job);

/// Tries until every variant has a row or is deferred.
Outcome run_to_end(Executor& executor, Job job);

}  // namespace culab
