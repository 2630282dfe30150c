// Finds the source that a captured kernel was compiled from, and copies it.
#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

struct SourceBuild {
  os::Path file, folder;  // Relative paths in the flags start at that folder.
  Strings flags;
};

/// Those of .cu files in the nearest compile_commands.json, with only the flags that bear on the
/// GPU's code. Throws UsageError if that file cannot be read.
std::vector<SourceBuild> find_compile_commands(const os::Path& executable);

struct CopiedSource {
  std::string file;     // The one to compile. Like the next, it starts at the copy's folder.
  std::string to_edit;  // The one that seems to define the kernel.
  Strings files, flags;
  std::string problem;  // Why there is none, as a clause.
};

/// Of the first candidate that has the kernel, with the user's headers that it includes.
CopiedSource copy_source_of(const std::string& symbol, int architecture,
                            std::vector<SourceBuild> candidates, const os::Path& to);

}  // namespace culab
