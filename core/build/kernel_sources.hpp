// Finds the files of a plugin's kernels, and tells when they have changed.
#pragma once

#include "base/files.hpp"
#include "model/plugin.hpp"

namespace culab {

/// Looks for each file in `folders`, in turn. `flags` and `folder` are those of the plugin's own
/// build. Throws UsageError if a file is not there.
KernelSources find_kernel_sources(const SubjectInfo& plugin, const std::vector<os::Path>& folders,
                                  const Strings& flags, const os::Path& folder);

/// The folders in which the kernels of a plugin that is already built may be.
std::vector<os::Path> kernel_folders_of(const os::Path& library);

/// Of its files, as they are now.
std::string digest_of(const KernelSources& sources);

}  // namespace culab
