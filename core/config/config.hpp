// From a config's bytes to a plan.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/plan.hpp"

namespace culab::config {

/// Throws UsageError if there is no such plugin.
using FindPlugin = std::function<Plugin(const PluginRequest&)>;

struct Source {
  std::string file;  // For messages.
  std::string bytes;
  std::string default_title;
  Strings only;           // --only
  Strings set;            // --set
  bool thorough = false;  // --thorough
  bool once = false;      // --once
  bool explain = false;
};

/// Throws a UsageError that lists every mistake.
Plan read_config(const Source& source, const FindPlugin& find_plugin);

/// The plugins that `read_config` will ask for, as far as its mistakes let that be seen.
std::vector<PluginRequest> plugins_in(const Source& source);

/// A stored config without what changes no measurement. Nothing if the text is no config.
std::optional<std::string> essence_of(const std::string& stored);

/// The text of a config that runs a plugin with its defaults.
std::string config_for_plugin(const std::string& name_or_path);

/// The same for one program, with its arguments and input.
std::string config_for_program(const Program& program);

}  // namespace culab::config
