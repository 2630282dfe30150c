// Plugins: shared libraries whose variants a worker verifies and times.
#pragma once

#include "config/subject_kind.hpp"
#include "model/plugin.hpp"

namespace culab {

/// Throws UsageError if there is no such plugin.
using FindPlugin = std::function<Plugin(const PluginRequest&)>;

config::SubjectKind plugin_kind(const FindPlugin& find_plugin);

}  // namespace culab
