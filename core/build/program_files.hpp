// Tells the files that are programs from those that are plugins or configs.
#pragma once

#include "base/files.hpp"

namespace culab {

constexpr std::string_view elf_start = "\177ELF";

/// Whether nvcc would compile it, by its name.
bool is_source(const os::Path& path);

bool is_program_file(const os::Path& path);

}  // namespace culab
