#include "program/watch.hpp"

#include "base/capture.hpp"
#include "base/signals.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace culab {
namespace {

constexpr Capture::Limits kept_output{60, 20, 8192};
constexpr double time_to_stop = 2.5, time_for_children = 1;
constexpr int events_at_once = 4096;

/// The ring of one run, if anyone listens to it.
class Events {
 public:
  Events(os::Command& command, const Listeners& listeners) : listeners_(listeners) {
    if (!listeners.event) return;
    // LD_PRELOAD cannot hold a path with a space.
    const os::Path library = scratch_.path() / injected_library().filename();
    create_symlink(injected_library(), library);
    file_.emplace(scratch_.path() / "ring", sizeof(Ring));
    set_variable(command, ring_variable, scratch_.path() / "ring");
    set_variable(command, "LD_PRELOAD",
                 trimmed(library.string() + " " + variable_of(command, "LD_PRELOAD")));
    set_variable(command, "ASAN_OPTIONS",
                 "verify_asan_link_order=0:" + variable_of(command, "ASAN_OPTIONS"));
  }

  /// False if there were none.
  bool pass_on(bool writers_are_dead) {
    int count = 0;
    for (Ring::Entry entry; file_ && count < events_at_once; ++count) {
      if (!static_cast<Ring*>(file_->data())->pop(entry, writers_are_dead)) break;
      listeners_.event(entry);
    }
    return count > 0;
  }

 private:
  const Listeners& listeners_;
  os::TemporaryFolder scratch_;
  std::optional<os::SharedFile> file_;
};

}  // namespace

bool end_alike(const Watched& left, const Watched& right) {
  if (left.timed_out || right.timed_out) return left.timed_out == right.timed_out;
  return left.exit.code == right.exit.code && left.exit.signal == right.exit.signal;
}

os::Path injected_library() {
  return os::installation() / "lib/culab/libculab-injected.so";
}

Watched watch(os::Command command, double limit, const Listeners& listeners) {
  Events events(command, listeners);
  Capture out(kept_output), err(kept_output);
  Watched watched{.start = os::now()};
  {
    os::Process process(command);
    // Tells whether it came true in time.
    const auto listen_until = [&](const auto& condition, double seconds) {
      for (const double end = os::now() + seconds; !condition();) {
        os::throw_if_interrupted();
        if (os::now() > end) return false;
        std::string new_out, new_err;
        if (!process.read(new_out, new_err, events.pass_on(false) ? 0 : 1)) continue;
        out.add(new_out);
        err.add(new_err);
        if (listeners.out) listeners.out(new_out);
        if (listeners.err) listeners.err(new_err);
      }
      return true;
    };
    const auto has_ended = [&] { return process.exit().has_value(); };

    watched.timed_out = !listen_until(has_ended, limit);
    watched.end = os::now();
    if (watched.timed_out) {
      process.signal_group(stop_signal);
      listen_until(has_ended, time_to_stop);
    }
    watched.exit = process.exit().value_or(os::Exit{});
    const bool silent = listen_until([&] { return process.silent(); }, time_for_children);
    watched.left_children = !silent && !watched.timed_out;
  }
  while (events.pass_on(true)) os::throw_if_interrupted();
  watched.out = out.text();
  watched.err = err.text();
  watched.lines = out.lines() + (watched.out.empty() || watched.out.ends_with('\n') ? 0 : 1);
  return watched;
}

std::string variable_of(const os::Command& command, const std::string& name) {
  for (const std::string& entry : command.environment) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return os::environment(name.c_str());
}

void set_variable(os::Command& command, const std::string& name, const std::string& value) {
  std::erase_if(command.environment,
                [&](const std::string& entry) { return entry.starts_with(name + "="); });
  command.environment.push_back(name + "=" + value);
}

}  // namespace culab
