// The `build` of a plugin or a program.
#pragma once

#include "config/read.hpp"

namespace culab::config {

Section build_section(const Node& node, Mistakes& mistakes);

/// In a list each item is one word. Plain text is split at spaces, as a shell would.
Strings read_words(const Section& build, const char* key);

}  // namespace culab::config
