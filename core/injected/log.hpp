// Sends events to the runner.
//
// This folder is libculab-injected.so, which a program gets through LD_PRELOAD and, to be traced,
// through CUDA_INJECTION64_PATH. It only reports; all judging is the runner's. Its state is never
// destroyed, since the program's own destructors may call CUDA.
#pragma once

#include <dlfcn.h>

#include <string_view>

#include "trace/events.hpp"

namespace culab::injected {

/// The function that one of ours stands in for.
#define CULAB_NEXT(function) reinterpret_cast<decltype(&(function))>(::dlsym(RTLD_NEXT, #function))

std::uint64_t now();
std::uint32_t thread_id();

/// Counts its life as the library's own time, which a program's timers should not be charged.
class Overhead {
 public:
  Overhead() = default;
  Overhead(const Overhead&) = delete;
  Overhead& operator=(const Overhead&) = delete;
  ~Overhead() { total_ += now() - start_; }

  /// Of this thread.
  static std::uint64_t total() { return total_; }

 private:
  std::uint64_t start_ = now();
  static inline thread_local std::uint64_t total_ = 0;
};

// These three take no lock and no memory, so a signal handler may use them.
void send(const event::Event& event);
event::TextId new_text_id();
void append_text(event::TextId id, std::string_view text);

/// Whether the runner wants no more tracing, or has gone.
bool tracing_stopped();

event::TextId send_text(std::string_view text);

/// Sends each text only once.
event::TextId send_name(std::string_view text);

}  // namespace culab::injected
