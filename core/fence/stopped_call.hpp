// A thread that ptrace has stopped at a system call. This is all that knows the processor.
#pragma once

#include <sys/user.h>

#include <cstdint>
#include <optional>
#include <string>

namespace culab::fence {

/// The thread was killed while it was stopped.
struct ThreadGone {};

class StoppedCall {
 public:
  explicit StoppedCall(int thread);

  [[nodiscard]] int thread() const { return thread_; }
  [[nodiscard]] long number() const;

  /// As the program passed them.
  [[nodiscard]] std::uint64_t argument(int index) const;
  [[nodiscard]] int int_argument(int index) const { return static_cast<int>(argument(index)); }

  /// From the thread's memory. Nothing if the address is bad.
  [[nodiscard]] std::optional<std::string> read(std::uint64_t address, std::size_t size) const;
  [[nodiscard]] std::optional<std::string> read_text(std::uint64_t address) const;

  void set_argument(int index, std::uint64_t value);

  /// Puts the bytes and a zero below the thread's stack, and their address in the argument.
  void point_argument_at(int index, std::string bytes);

  /// The call is not made, and fails with this error. With 0 it succeeds.
  void answer(int error);

  /// Whether `finish` must be called when the call returns.
  [[nodiscard]] bool was_changed() const { return changed_; }

  /// Puts the arguments back, since the program may use their registers again. Gives the result.
  long finish();

 private:
  [[nodiscard]] user_regs_struct load() const;
  void store(user_regs_struct registers) const;

  int thread_;
  user_regs_struct original_, current_;
  std::uint64_t free_stack_;
  bool changed_ = false;
};

}  // namespace culab::fence
