#include "base/signals.hpp"

#include <atomic>
#include <csignal>

namespace culab::os {
namespace {
std::atomic<bool> flag{false};
}

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { flag = true; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up is ignored, and must stay so.
    struct sigaction before{};
    ::sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) ::sigaction(number, &action, nullptr);
  }
  // These should fail the write that causes them, not end the program.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() {
  return flag;
}

void throw_if_interrupted() {
  if (flag) throw Interrupted();
}

}  // namespace culab::os
