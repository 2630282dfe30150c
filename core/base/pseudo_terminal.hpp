// A terminal for a program, whose other side is ours.
#pragma once

#include "base/files.hpp"

namespace culab::os {

struct PseudoTerminal {
  Descriptor ours, theirs;
};

/// It echoes nothing and changes no byte, either way. When all that we wrote has been read, the
/// program sees the end of its input. Throws std::system_error.
PseudoTerminal open_pseudo_terminal();

/// Gives one terminal the width and height of another.
void copy_terminal_size(int from, int to);

}  // namespace culab::os
