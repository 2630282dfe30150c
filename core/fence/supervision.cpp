#include "fence/supervision.hpp"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <system_error>

namespace culab::fence {
namespace {

constexpr int call_returned = SIGTRAP | 0x80;

int message_of(int thread) {
  unsigned long message = 0;
  ::ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &message);
  return static_cast<int>(message);
}

}  // namespace

Place find_place(const Overlay& overlay, const StoppedCall& call, FileName name, bool follow) {
  const bool has_path = name.path >= 0 && call.argument(name.path) != 0;
  const auto text = has_path ? call.read_text(call.argument(name.path)) : "";
  const int folder = name.folder >= 0 ? call.int_argument(name.folder) : AT_FDCWD;
  if (!text) return {.error = EFAULT};
  if (text->empty() && folder == AT_FDCWD) return {.error = ENOENT};
  return resolve(overlay, call.thread(), folder, *text, follow);
}

Supervision::Supervision(int process, Policy& policy) : policy_(policy), family_{process} {
  constexpr long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                           PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACEEXEC;
  if (::ptrace(PTRACE_SEIZE, process, nullptr, options) != 0)
    throw std::system_error(errno, std::generic_category(), "ptrace");
}

void Supervision::begin_call(int thread) {
  under_way_.erase(thread);
  StoppedCall call(thread);
  const SystemCall* kind = find_system_call(call.number());
  if (kind == nullptr) return call.answer(ENOSYS);  // A filter of the program's own stopped it.
  policy_.before(*kind, call, family_);
  if (call.was_changed() || kind->effect == Effect::read_input) under_way_.emplace(thread, call);
}

void Supervision::end_call(int thread) {
  auto node = under_way_.extract(thread);
  if (!node) return;
  StoppedCall& call = node.mapped();
  const long result = call.finish();
  if (find_system_call(call.number())->effect == Effect::read_input && result >= 0)
    policy_.after_read(call, result);
}

void Supervision::on_stop(int thread, int status) {
  const int signal = WSTOPSIG(status), event = status >> 16;
  long passed_on = 0;
  family_.insert(thread);
  try {
    if (event == PTRACE_EVENT_SECCOMP) {
      begin_call(thread);
    } else if (signal == call_returned) {
      end_call(thread);
    } else if (event == PTRACE_EVENT_EXEC) {
      under_way_.erase(thread);
      under_way_.erase(message_of(thread));  // Its id before the call.
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ::ptrace(PTRACE_LISTEN, thread, nullptr, nullptr);  // Ctrl-Z: it stays stopped.
      return;
    } else if (event == 0) {
      passed_on = signal;
    } else if (event != PTRACE_EVENT_STOP) {
      family_.insert(message_of(thread));  // A new thread or process.
    }
  } catch (const ThreadGone&) {
    return;
  }
  ::ptrace(under_way_.contains(thread) ? PTRACE_SYSCALL : PTRACE_CONT, thread, nullptr, passed_on);
}

}  // namespace culab::fence
