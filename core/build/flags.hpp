// What nvcc is told when it compiles a plugin or a program.
#pragma once

#include "base/text.hpp"

namespace culab {

/// The requested flags, after each default that they do not replace. `cards` and
/// `known` are architectures by number: those to build for, and those that nvcc lists. Throws
/// UsageError if every card is too old for it.
Strings choose_flags(const Strings& requested, const std::vector<int>& cards,
                     const std::vector<int>& known);

/// Without those that choose an architecture.
Strings without_architecture(const Strings& flags);

/// "-lcublas" for a name, and a path as it is.
Strings link_flags(const Strings& libraries);

bool gives_standard(const Strings& flags);

}  // namespace culab
