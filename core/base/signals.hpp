// Ctrl-C and its kin.
#pragma once

#include <array>
#include <csignal>
#include <stdexcept>

namespace culab::os {

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, which every wait looks at.
void catch_interruptions();

bool interrupted();
void throw_if_interrupted();

/// While one lives, this thread is not interrupted, so that it can report what had finished.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// Those that culab passes on to a running program.
inline constexpr std::array signals_for_programs{SIGINT,  SIGTERM, SIGHUP,
                                                 SIGQUIT, SIGUSR1, SIGUSR2};

/// From now on none of those ends this process.
void catch_signals_for_programs();

/// How often it has come, of those that are caught. SIGCONT always is.
unsigned times_caught(int number);

}  // namespace culab::os
