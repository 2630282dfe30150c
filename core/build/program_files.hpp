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

/// A .py file that imports culab.
bool is_python_plugin(const os::Path& path);

/// In KernelBench's format: one has `Model` and `get_inputs`, and the other `ModelNew`.
bool is_problem_file(const os::Path& path);
bool is_solution_file(const os::Path& path);

/// A .py file with code under `if __name__ == "__main__"`.
bool runs_by_itself(const os::Path& path);

}  // namespace culab
