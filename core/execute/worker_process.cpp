#include "execute/worker_process.hpp"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"
#include "model/json.hpp"

namespace culab {
namespace {

constexpr int tick_milliseconds = 20;
constexpr std::size_t most_message_bytes = std::size_t{8} << 20;

std::string_view usual_cause(int signal) {
  switch (signal) {
    case 0: return ": the plugin called exit";
    case SIGSEGV: return ": host code used a bad pointer, such as a device pointer";
    case SIGBUS: return ": a library is truncated, or was overwritten while in use";
    case SIGKILL: return ", most likely because the machine ran out of memory";
    default: return "";
  }
}

}  // namespace

Strings worker_command(const Strings& arguments) {
  return concat({os::installation() / "bin" / "culab-worker"}, arguments);
}

bool WorkerProcess::read(int milliseconds) {
  std::string printed;
  const bool any = process_.read(unread_, printed, milliseconds);
  output.add(printed);
  return any;
}

void WorkerProcess::drain() {
  // Bounded, since a child that the plugin left may print for ever.
  for (int i = 0; i < 32 && read(0);) ++i;
}

void WorkerProcess::throw_for_exit(os::Exit exit) {
  // A scheduler signals every process of a job. Ours may be on its way, and then no one crashed.
  if (exit.signal == SIGTERM || exit.signal == SIGINT || exit.signal == SIGKILL) {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    os::throw_if_interrupted();
  }
  throw WorkerLost(Symptom::process_died,
                   fmt::format("The process {}{}.", os::describe(exit), usual_cause(exit.signal)));
}

Message WorkerProcess::receive(double started, double limit) {
  while (!contains(unread_, "\n")) {
    os::throw_if_interrupted();
    if (unread_.size() > most_message_bytes)
      throw WorkerLost(Symptom::gave_up, "The plugin sent a message of more than 8 MiB.");
    if (read(tick_milliseconds) && contains(unread_, "\n")) break;

    // Its streams can outlive it in its children, so their end is no sign of its own.
    if (const auto exit = process_.exit()) {
      drain();
      if (!contains(unread_, "\n")) throw_for_exit(*exit);
    } else if (os::now() - started > limit) {
      throw WorkerLost(Symptom::timed_out, fmt::format("It did not finish within {}.",
                                                       format_quantity(limit, Unit::seconds)));
    }
  }
  const std::size_t end = unread_.find('\n');
  const std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  try {
    return from_json_text<Message>(line);
  } catch (const UsageError&) {
    output.add(line + '\n');  // A tool that watches the worker may have written it.
    throw WorkerLost(Symptom::process_died,
                     "The plugin wrote to a file descriptor or to memory that is not its own.");
  }
}

bool WorkerProcess::let_finish(double limit) {
  process_.close_input();
  for (const double started = os::now(); !process_.exit(); unread_.clear()) {
    os::throw_if_interrupted();
    if (os::now() - started > limit) return false;
    read(tick_milliseconds);
  }
  return true;
}

Message ask_worker(const Strings& arguments, double limit, const Strings& environment) {
  return WorkerProcess({worker_command(arguments), environment}).receive(os::now(), limit);
}

Probe test_gpu_in_worker(const Strings& environment, const Strings& plugins) {
  try {
    return ask_worker(concat({"test"}, plugins), 60, environment)
        .probe.value_or(Probe{.problem = "The plugin could not be loaded."});
  } catch (const WorkerLost& lost) {
    return {.problem = lost.what()};
  }
}

Probe probe_gpus_in_worker(const Strings& environment) {
  try {
    return ask_worker({"probe"}, 60, environment).probe.value_or(Probe{});
  } catch (const WorkerLost& lost) {
    return {.problem = fmt::format("Asking the driver for its GPUs failed. {}", lost.what())};
  }
}

}  // namespace culab
