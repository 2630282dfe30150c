// What a worker keeps from one case to the next.
#pragma once

#include <optional>

#include "worker/channel.hpp"
#include "worker/failure.hpp"
#include "worker/library.hpp"
#include "worker/modules.hpp"
#include "worker/timing/stopwatch.hpp"

namespace culab {

class WorkerState {
 public:
  WorkerState(Channel& channel, Library library) : channel(channel), library(std::move(library)) {}

  /// Opens it on first use, and tells the runner. Throws the same Failure each time if it cannot.
  const Gpu& gpu();
  [[nodiscard]] bool has_gpu() const { return gpu_.has_value(); }
  Stopwatch& stopwatch();

  /// Tells the runner if another process has come to the GPU.
  void watch_for_sharing();

  /// What really happened: it is a GPU fault if there is one, whatever call first noticed it.
  Incident incident_for(const Failure& failure);

  Channel& channel;
  const Library library;
  Modules modules;
  bool traced = false;
  bool ruined = false;  // Nothing that it measures can be trusted.
  bool broken = false;  // It cannot even probe: the GPU has faulted, or a thread is still at work.

 private:
  std::optional<Gpu> gpu_;
  std::optional<Failure> no_gpu_;
  std::optional<Stopwatch> stopwatch_;
  double watched_at_ = 0;
};

}  // namespace culab
