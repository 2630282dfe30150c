// culab's side of one run of a program under a keeper; order.hpp says what that is.
#pragma once

#include <array>

#include "fence/order.hpp"

namespace culab::fence {

/// What the keeper has said so far.
struct News {
  std::optional<os::Exit> exit;  // Of the program's first process.
  double start = 0, end = 0;     // Of that, on the clock of os::now.
  bool all_ended = false;
  bool paused = false;
  bool sought_driver = false;  // Known only of a fenced run.
  int start_error = 0;
  std::string no_fence;  // Why this machine does not allow it.
  std::string refused;   // Completes "it tried to ...". In a recorded run, what was not recorded.
  std::optional<std::string> typed;
};

class KeptRun {
 public:
  /// `streams` are descriptors for its input, output and errors. Throws std::system_error.
  KeptRun(const Order& order, std::array<int, 3> streams);
  KeptRun(const KeptRun&) = delete;
  KeptRun& operator=(const KeptRun&) = delete;
  ~KeptRun() { end(); }

  /// Takes in what the keeper has said, without waiting.
  const News& listen();

  /// Becomes readable when there is something to take in.
  [[nodiscard]] int descriptor() const { return socket_.number(); }

  void pass_on(int signal) const;
  void signal_all(int signal) const;

  /// Kill the processes that are left, or let them run on. Both wait for the keeper to end.
  void end() { dismiss(word::end); }
  void release() { dismiss(word::release); }

 private:
  bool hear(int milliseconds);
  void dismiss(const char* order);

  os::Descriptor socket_;
  int keeper_ = 0;
  News news_;
};

/// Why check runs cannot be fenced here, or nothing. The first call tries it on a file of its own.
const std::string& why_no_fence();

}  // namespace culab::fence
