// One card, as the executors of one lane share it.
#pragma once

#include <functional>
#include <memory>

#include "execute/executor.hpp"
#include "execute/worker_process.hpp"

namespace culab {

struct Station {
  Strings environment;  // Chooses the card.
  std::function<void(const Card&)> on_card;

  /// Told which variant is running, and what is being done with it if that is not measuring.
  std::function<void(const std::string& variant, const std::string& activity)> show;

  /// Writes a variant's whole output to the run's folder, and gives the file's path there.
  std::function<std::string(const std::string& variant, const char* stream, std::string text)>
      keep_output;

  /// It serves one case after another. There is one at most, since a GPU in exclusive mode allows
  /// no more, so whoever else wants the card resets this first.
  struct Worker {
    std::unique_ptr<WorkerProcess> process;
    Strings command;      // That started it, without any tool.
    bool probed = false;  // Then it measures nothing more, so that probes cannot disturb a time.
    bool traced = false;
  };
  Worker worker;

  // These are known once an executor has asked.
  std::optional<Probe> gpu;         // The card, on which a kernel has run, or why there is none.
  std::optional<int> architecture;  // Of the first card that is visible, or 0 if none is.
};

/// Gives the station's worker the job, and follows it to its end or the worker's. A worker that is
/// of no more use is ended.
Attempt follow_job(Station& station, const Job& job);

}  // namespace culab
