// The stored part of a capture: the launch, its code and memory, and the original sources.
#pragma once

#include "base/files.hpp"
#include "capture/launch.hpp"

namespace culab {

constexpr const char* original_sources = "source";  // A folder within it.

struct StoredCapture {
  os::Path folder;
  capture::Launch launch;
  std::string digest;  // Of all of it.
};

/// Writes the launch, and a digest of every file in the folder.
void seal_capture(const os::Path& folder, const capture::Launch& launch);

/// Throws UsageError if it is damaged, or of a later format.
StoredCapture open_capture(const os::Path& folder);

}  // namespace culab
