// Saves what a bad ending would lose: the place, the GPU's records, and buffered output, which a
// terminal would have shown line by line.

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "injected/calls.hpp"
#include "injected/log.hpp"
#include "injected/stack.hpp"
#include "injected/tracing.hpp"
#include "trace/ring.hpp"

namespace culab::injected {
namespace {

constexpr unsigned last_seconds = 2;

volatile std::sig_atomic_t fatal_signal = 0;
decltype(&_exit) real_exit = nullptr;

void die(int /*signal*/) {
  std::signal(fatal_signal, SIG_DFL);
  std::raise(fatal_signal);
}

void report_input() {
  if (std::feof(stdin) != 0) send(event::InputEnded{});
}

void on_fatal_signal(int number, siginfo_t* info, void* /*context*/) {
  // Flushing may wait for a lock that the dying code holds.
  fatal_signal = number;
  std::signal(SIGALRM, die);
  ::alarm(last_seconds);

  const auto address = reinterpret_cast<std::uint64_t>(number == SIGSEGV ? info->si_addr : nullptr);
  send(event::Signal{address, send_stack(), is_inside_cuda()});
  std::fflush(stdout);
  report_input();
  flush_records();
  die(number);
}

[[gnu::constructor]] void watch_for_endings() {
  real_exit = CULAB_NEXT(_exit);
  static std::array<char, 256 << 10> spare_stack;  // The program's may be what has run out.
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, stop_signal}) {
    struct sigaction before{};
    ::sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) ::sigaction(number, &action, nullptr);
  }
  // Or the child would print it again.
  ::pthread_atfork([] { std::fflush(stdout); }, nullptr, nullptr);
}

[[gnu::destructor]] void at_exit() {
  report_input();
}

}  // namespace

extern "C" void _exit(int status) {
  std::fflush(stdout);
  flush_records();
  (real_exit != nullptr ? real_exit : CULAB_NEXT(_exit))(status);
  __builtin_unreachable();
}

}  // namespace culab::injected
