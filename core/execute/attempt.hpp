// One job with one worker.
#pragma once

#include <functional>
#include <set>

#include "execute/worker_process.hpp"

namespace culab {

struct Outcome {
  std::vector<Result> results;
  std::map<std::string, Census> deferred;  // Variants to run again, in a worker that never traced.
};

/// One exchange with a worker.
struct Attempt : Outcome {
  std::set<std::string> started;  // The variants that began to run.
  bool reused_worker = false;     // The worker had run other jobs before.
  bool traced = false;
  bool survived = false;
  double leaked = 0;
  std::string unblamed;  // Damage that any of the variants without a result may have done.
};

struct Listener {
  std::function<void(const Card&)> on_card = [](const Card&) {};
  std::function<void(const std::string&)> on_variant = [](const std::string&) {};
};

/// Gives the worker the job and follows it to its end, or the worker's.
Attempt attempt_job(WorkerProcess& worker, const Job& job, double timeout,
                    const Listener& listener);

}  // namespace culab
