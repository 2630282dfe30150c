// Puts all that a run was made from into its folder.
#pragma once

#include "model/plan.hpp"
#include "os/files.hpp"

namespace culab {

constexpr const char* sources_folder = "sources";

/// Where in a run's folder `copy_sources` puts the config.
std::string place_of_config(const Plan& plan);

/// The config, the user's sources and their data, as they lie to each other.
void copy_sources(const Plan& plan, const os::Path& folder);

}  // namespace culab
