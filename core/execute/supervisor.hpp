// Gets a result for every variant of a job, whatever the plugin does to its workers.
#pragma once

#include <memory>

#include "execute/attempt.hpp"
#include "model/plan.hpp"

namespace culab {

/// Keeps one worker at a time, since a GPU in exclusive mode allows no more.
class Supervisor {
 public:
  Supervisor(Strings environment, Listener listener)
      : environment_(std::move(environment)), listener_(std::move(listener)) {}

  Outcome run(const Step& step, Job job);

  /// Ends the worker, so that the next job gets a fresh one.
  void stop_worker() { worker_.reset(); }

  [[nodiscard]] const Strings& environment() const { return environment_; }

 private:
  Attempt attempt(const Step& step, const Job& job);
  Outcome retry(const Step& step, Job job, const std::vector<Result>& crashes);
  Outcome retry_after_leak(const Step& step, const Job& job, const Attempt& failed);
  Outcome isolate(const Step& step, Job job, const std::string& damage);

  Strings environment_;
  Listener listener_;
  std::unique_ptr<WorkerProcess> worker_;
  std::string plugin_;
  bool traced_ = false;
};

}  // namespace culab
