// Follows a path as the kernel would for a process, but through an overlay.
#pragma once

#include "fence/overlay.hpp"

namespace culab::fence {

struct Place {
  std::string path;  // As the overlay takes it.
  Entry entry;
  int error = 0;           // Of a folder on the way. The last part may be absent without one.
  bool nameless = false;   // It is a pipe, a socket or a deleted file, reached through /proc.
  bool by_layer = false;   // The kernel, which knows no overlay, might have gone another way.
  bool as_folder = false;  // The text ends in a slash.
};

/// Whether it is in /proc or /sys.
bool is_of_kernel(const std::string& path);

/// A relative path starts at `folder`, a descriptor of the thread's or AT_FDCWD. An empty one names
/// that descriptor's own file. `follow` is for a link at the end.
Place resolve(const Overlay& overlay, int thread, int folder, const std::string& text, bool follow);

}  // namespace culab::fence
