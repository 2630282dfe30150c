// Tells the files that are programs from those that are plugins or configs, and debug builds from
// others.
#pragma once

#include "base/files.hpp"

namespace culab {

constexpr std::string_view elf_start = "\177ELF";

/// Whether nvcc would compile it, by its name.
bool is_source(const os::Path& path);

bool is_program_file(const os::Path& path);

/// Whether the bytes of an executable hold GPU code that was compiled with -G, and so was not
/// optimised. Neither -lineinfo nor `-G -dopt on` counts.
bool has_debug_code(std::string_view executable);

}  // namespace culab
