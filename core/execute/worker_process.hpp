// The runner's end of a worker process.
#pragma once

#include <optional>

#include "base/capture.hpp"
#include "base/process.hpp"
#include "model/protocol.hpp"

namespace culab {

/// The worker has died, gone silent for too long, or talks nonsense.
struct WorkerLost : std::runtime_error {
  WorkerLost(Symptom symptom, const std::string& message)
      : std::runtime_error(message), symptom(symptom) {}
  Symptom symptom;
};

/// What starts culab-worker with these arguments.
Strings worker_command(const Strings& arguments);

class WorkerProcess {
 public:
  explicit WorkerProcess(const os::Command& command) : process_(command) {}

  void send(const std::string& line) { process_.write(line); }

  /// The next message, or else a WorkerLost or an Interrupted. `started` is when `limit` began to
  /// run.
  Message receive(double started, double limit);

  /// Catches up with what it has printed.
  void drain();

  /// Lets it end by itself, so that a tool that watches it can finish. False if it took too long.
  bool let_finish(double limit);

  Capture output;

 private:
  bool read(int milliseconds);
  [[noreturn]] void throw_for_exit(os::Exit exit);

  os::Process process_;
  std::string unread_;
};

/// Runs a worker that answers with one message.
Message ask_worker(const Strings& arguments, double limit, const Strings& environment = {});

/// The GPU that the environment chooses, if a kernel runs there, and the plugin's code loads.
Probe test_gpu_in_worker(const Strings& environment, const Strings& plugins = {});

/// The GPUs that are visible.
Probe probe_gpus_in_worker(const Strings& environment = {});

}  // namespace culab
