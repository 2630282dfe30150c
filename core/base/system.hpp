// Facts about this machine and this process.
#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab::os {

/// Seconds on a clock that never goes back.
double now();

/// The time in UTC, in a format of strftime.
std::string utc_time(const char* format);

/// Empty if it is not set.
std::string environment(const char* name);

/// The folder that holds bin/, lib/ and share/: the build tree or an installation.
Path installation();

/// Looks on PATH.
std::optional<Path> find_program(const std::string& name);

/// By which the system and the environment know the user.
Strings user_names();

/// Each variable as NAME=VALUE.
Strings whole_environment();

std::string cpu_name();
std::string system_name();

struct ControlGroup {
  Path folder;
  bool unified = false;  // Of version 2, whose files have other names.
};

/// Those that we are in for a controller such as "cpu", and all above them: a scheduler limits the
/// job's group, and runs us in one below it. `root` holds proc/ and sys/.
std::vector<ControlGroup> control_groups(const std::string& controller, const Path& root);

/// Bytes that can be used without swapping or passing the limit of any control group that we are
/// in. `root` holds proc/ and sys/.
double available_memory(const Path& root = "/");

/// Of this process.
std::size_t thread_count();

/// The width of the terminal on standard error, or 0 if it is not one.
int terminal_width();

struct Streams {
  Descriptor in, out;
};

/// For a worker. Takes standard input and output for its own use, sends what others print to
/// standard error, and offers the process as the first to go when memory runs out.
Streams become_worker();

/// Zeroed pages that cost nothing until they are touched. Null if there is no room for them.
void* map_memory(std::size_t bytes);
void unmap_memory(void* address, std::size_t bytes);

}  // namespace culab::os
