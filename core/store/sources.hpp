// Puts all that a run was made from into its folder.
#pragma once

#include "base/files.hpp"
#include "model/plan.hpp"

namespace culab {

constexpr const char* sources_folder = "sources";

/// What `culab run` takes, in a run's folder, to run the copy.
Strings arguments_for_copy(const Plan& plan);

/// Throws UsageError if the folder has sources that are not a run's copy, or if the plan's copy
/// would replace a file that the user has added to them or edited.
void refuse_foreign_sources(const Plan& plan, const os::Path& folder);

/// The config, the user's sources and their data, as they lie to each other. They replace an
/// earlier copy, but for what the user has added or edited.
void copy_sources(const Plan& plan, const os::Path& folder);

}  // namespace culab
