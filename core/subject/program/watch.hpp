// Runs a program once, and listens to it.
#pragma once

#include <cmath>

#include "fence/order.hpp"
#include "subject/program/events.hpp"
#include "subject/program/input.hpp"

namespace culab {

/// Each may be left out.
struct Listeners {
  std::function<void()> start;
  std::function<void(std::string_view)> out, err;
  Events::Take event;                   // If set, the program gets the injected library.
  std::function<bool()> traced_enough;  // Once it is true, that stops tracing.
  std::function<bool()> seen_enough;    // And that ends a check run.
  std::function<void()> waits_for_children;
};

/// Calls both.
template <class Argument>
void listen_too(std::function<void(Argument)>& listener, const auto& second) {
  listener = [first = listener, second](Argument argument) {
    if (first) first(argument);
    second(argument);
  };
}

struct WatchRequest {
  fence::Order order;
  bool foreground = false;  // Its output passes through, and no signal makes culab kill it.
  double limit = INFINITY;
  Listeners listeners;
};

enum class Children : std::uint8_t { none_left, left_running, ended };

struct Watched {
  os::Exit exit;
  bool timed_out = false;
  bool cut_short = false;    // A listener had seen enough.
  bool interrupted = false;  // By a signal to culab, or by the end of what read its output.
  bool paused = false;       // As by Ctrl-Z, so its time means nothing.
  bool lost_events = false;
  bool sought_driver = false;  // As in fence::News.
  int output_error = 0;        // In passing its output on.
  Children children = Children::none_left;
  double start = 0, end = 0;  // On the clock of os::now.
  std::string out, err;       // Shortened.
  std::uint64_t lines = 0;    // Of all its standard output, with a last one that is open.
  std::string refused;        // As in fence::News.

  [[nodiscard]] double seconds() const { return end - start; }
  [[nodiscard]] bool ended_well() const { return exit.ok() && !timed_out && !interrupted; }
};

bool end_alike(const Watched& left, const Watched& right);

/// A real run gets culab's signals, and has time to finish. A check run is ended by one, and this
/// then throws Interrupted. Throws std::system_error if the program cannot be started.
Watched watch(WatchRequest request, StandardInput& input);

}  // namespace culab
