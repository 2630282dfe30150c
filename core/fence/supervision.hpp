// Follows a process and all that it starts with ptrace, and lets a policy see the system calls at
// which the filter stops them.
#pragma once

#include <map>
#include <set>

#include "fence/resolve.hpp"
#include "fence/system_calls.hpp"

namespace culab::fence {

class Policy {
 public:
  virtual ~Policy() = default;

  /// May change the call or answer it. `family` has every thread that has been followed. If it
  /// throws, the thread stays stopped.
  virtual void before(const SystemCall& kind, StoppedCall& call, const std::set<int>& family) = 0;

  /// Of so many bytes, from standard input.
  virtual void after_read(const StoppedCall& /*call*/, std::size_t /*count*/) {}
};

/// Where one of the call's names leads. A path that cannot be read gives a place with an error.
Place find_place(const Overlay& overlay, const StoppedCall& call, FileName name, bool follow);

class Supervision {
 public:
  /// The processes die with this one. Throws std::system_error if ptrace is not allowed.
  Supervision(int process, Policy& policy);

  /// Lets a thread go on that waitpid has shown as stopped. Throws what the policy throws.
  void on_stop(int thread, int status);

 private:
  void begin_call(int thread);
  void end_call(int thread);

  Policy& policy_;
  std::set<int> family_;
  std::map<int, StoppedCall> under_way_;  // By thread; those whose return must be seen.
};

}  // namespace culab::fence
