// Saves one launch: its code, its arguments, and the memory that those lead to, before and after.
#pragma once

#include <filesystem>
#include <map>

#include "capture/launch.hpp"

namespace culab::injected {

/// What the program has made so far.
struct Holdings {
  std::map<std::uint64_t, std::uint64_t> allocations;  // Bytes, by address.
  std::map<CUtexObject, capture::Texture> textures;
  std::vector<std::string> cubins;
  std::map<CUmodule, std::size_t> cubin_of;  // For those that it loaded itself, as Triton does.
};

/// The runtime hands the driver either of two kinds of handle. This one's code is loaded.
CUfunction function_of(void* handle);

/// From either form that a launch takes them in.
std::vector<std::string> copy_arguments(CUfunction function, void** pointers, void** extra);

/// It runs the launch, which must have all but its memory filled in. Throws std::runtime_error.
void save_launch(capture::Launch launch, CUfunction function, const Holdings& holdings,
                 const std::filesystem::path& folder);

/// Whole or not at all.
void leave_file(const std::filesystem::path& path, std::string_view text);

}  // namespace culab::injected
