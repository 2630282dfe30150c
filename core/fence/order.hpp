// What culab and the keeper of a run tell each other, through a socket.
//
// The keeper is the parent of one run of a program. It inherits whatever the program's processes
// leave behind, so it can end them all, and does so if culab dies. It also holds the fence.
#pragma once

#include <cstdint>

#include "base/names.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace culab::fence {

CULAB_NAMED_ENUM(
    Mode, real,
    recorded,  // A real run that keeps the earlier versions of the files that it changes.
    fenced,    // A check run.
    unfenced   // A check run of a program that the user has declared safe to run again.
);

constexpr bool is_check_run(Mode mode) {
  return mode == Mode::fenced || mode == Mode::unfenced;
}

struct Order {
  os::Command command;
  Mode mode = Mode::real;
  bool at_terminal = false;  // It stays in culab's process group, which has the terminal.
  os::Path layer;            // The folder of its overlay.
  Strings shared;            // Temporary folders of culab's that it may really change.
};

Strings to_words(const Order& order);
Order order_from(const Strings& words);

/// A message is a list of words, of which the first is one of these.
namespace word {
// To the keeper, after the order:
constexpr const char* pass_on = "pass on";        // A signal, to the program.
constexpr const char* signal_all = "signal all";  // A signal, to each of its processes.
constexpr const char* end = "end";                // Kill them all.
constexpr const char* release = "release";        // Let those that are left run on.
// From it:
constexpr const char* not_started = "not started";  // With errno.
constexpr const char* no_fence = "no fence";        // With the reason.
constexpr const char* refused = "refused";          // With what the run tried.
constexpr const char* typed = "typed";
constexpr const char* sought_driver = "sought driver";
constexpr const char* paused = "paused";
constexpr const char* ended = "ended";  // The exit code, the signal, the start and the end.
}  // namespace word

/// Does nothing if the other side has gone.
void send_message(const os::Descriptor& socket, const Strings& words);

/// Waits for one. Empty if the other side has gone.
Strings receive_message(const os::Descriptor& socket);

}  // namespace culab::fence
