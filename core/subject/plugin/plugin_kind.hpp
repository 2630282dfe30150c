// Plugins: shared libraries whose variants a worker verifies and times.
#pragma once

#include "config/subject_kind.hpp"
#include "model/plugin.hpp"

namespace culab {

/// Throws UsageError if there is no such plugin.
using FindPlugin = std::function<Plugin(const PluginRequest&)>;

/// Turns a failure to find it into a mistake at the line that names it.
Plugin find_plugin_for(const config::SubjectNode& node, const PluginRequest& request,
                       const FindPlugin& find_plugin);

config::SubjectKind plugin_kind(const FindPlugin& find_plugin);

}  // namespace culab
