// The system calls that can reach beyond a process, and the seccomp filter that stops a thread at
// them.
#pragma once

#include <cstdint>

#include "fence/stopped_call.hpp"

namespace culab::fence {

enum class Effect : std::uint8_t {
  look,   // At a file, as stat does.
  enter,  // The same, but it asks about a folder's rights or its place, which the original has.
  list,
  open,
  create,
  change,  // Its length, owner, mode, times or attributes.
  remove,
  link,
  rename,
  control,  // By ioctl.
  bind,
  connect,  // Or send to an address.
  signal,
  read_input,
  forbidden,
};

/// Which arguments name a file: a descriptor and a path. -1 if the call has none.
struct FileName {
  int folder = -1, path = -1;
};

struct SystemCall {
  const char* name;
  Effect effect;
  FileName file;
  bool follows = true;  // A link at the end of the path, unless the flags say otherwise.
  int flags = -1;       // Which argument has them.
  FileName new_name;    // Of a link or a rename.
};

/// Null if it is not one of them.
const SystemCall* find_system_call(long number);

/// The call's flags, or those that it implies.
int flags_of(const SystemCall& kind, const StoppedCall& call);
bool follows_link(const SystemCall& kind, int flags);
bool opens_to_change(int flags);

/// A check run is stopped at all but `read_input`. A recorded real run is stopped only at that, and
/// before it changes a file.
enum class Stops : std::uint8_t { of_check_run, of_recorded_run };

/// For this process and all that it starts, for good. Without a tracer, those calls then fail.
/// Throws std::system_error.
void install_filter(Stops stops);

}  // namespace culab::fence
