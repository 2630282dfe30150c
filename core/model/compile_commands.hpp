// compile_commands.json, in which CMake and other tools tell how each source is compiled.
#pragma once

#include "base/text.hpp"

namespace culab {

struct CompileCommand {
  std::string directory, file;
  std::string command;  // For a shell. It has this or the next.
  Strings arguments;
};

}  // namespace culab
