// Runs a program once, and listens to it.
#pragma once

#include <functional>

#include "base/process.hpp"
#include "trace/ring.hpp"

namespace culab {

struct Listeners {
  std::function<void(std::string_view)> out, err;
  std::function<void(const Ring::Entry&)> event;  // If set, the program gets the injected library.
};

struct Watched {
  os::Exit exit;
  bool timed_out = false;
  bool left_children = false;  // That still ran a moment after it, and were ended.
  double start = 0, end = 0;   // On the clock of os::now.
  std::string out, err;        // Shortened.
  std::uint64_t lines = 0;     // Of all its standard output, with a last one that is open.
};

bool end_alike(const Watched& left, const Watched& right);

os::Path injected_library();

/// May throw Interrupted, or std::system_error if the program cannot be started.
Watched watch(os::Command command, double limit, const Listeners& listeners = {});

/// The variable's value as the command would get it.
std::string variable_of(const os::Command& command, const std::string& name);
void set_variable(os::Command& command, const std::string& name, const std::string& value);

}  // namespace culab
