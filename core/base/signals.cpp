#include "base/signals.hpp"

#include <atomic>

namespace culab::os {
namespace {

std::array<std::atomic<unsigned>, NSIG> caught;
thread_local int uninterrupted = 0;

void count_signal(int number, int flags) {
  struct sigaction action{};
  action.sa_handler = [](int signal) { ++caught[signal]; };
  action.sa_flags = flags;
  ::sigaction(number, &action, nullptr);
}

/// As a hang-up is under nohup. It must stay so.
bool is_ignored(int number) {
  struct sigaction action{};
  ::sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

void catch_interruptions() {
  count_signal(SIGINT, 0);
  count_signal(SIGTERM, 0);
  if (!is_ignored(SIGHUP)) count_signal(SIGHUP, 0);
  count_signal(SIGCONT, SA_RESTART);
  // These should fail the write that causes them, not end the program.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_signals_for_programs() {
  for (const int number : {SIGQUIT, SIGUSR1, SIGUSR2}) {
    if (!is_ignored(number)) count_signal(number, SA_RESTART);
  }
}

unsigned times_caught(int number) {
  return caught.at(number);
}

bool interrupted() {
  return caught[SIGINT] + caught[SIGTERM] + caught[SIGHUP] > 0;
}

void throw_if_interrupted() {
  if (interrupted() && uninterrupted == 0) throw Interrupted();
}

Uninterrupted::Uninterrupted() {
  ++uninterrupted;
}

Uninterrupted::~Uninterrupted() {
  --uninterrupted;
}

}  // namespace culab::os
