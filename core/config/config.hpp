// From a config's bytes to a plan.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/plan.hpp"

namespace culab::config {

/// Throws UsageError if there is no such plugin.
using FindPlugin = std::function<Plugin(const PluginRequest&)>;

struct DataFile {
  std::string path, digest;
};

/// From a file's name as a config gives it. Throws UsageError if it cannot be read.
using FindFile = std::function<DataFile(const std::string&)>;

struct Source {
  std::string file;  // For messages.
  std::string bytes;
  std::string default_title;
  Strings only;           // --only
  Strings set;            // --set
  bool thorough = false;  // --thorough
  bool once = false;      // --once
  bool explain = false;
  bool quick = false;
  bool safe_to_rerun = false;
  std::string timeout;  // As it was typed; empty for that of the config.
  FindFile find_file = [](const std::string& name) { return DataFile{name}; };
};

/// Throws a UsageError that lists every mistake.
Plan read_config(const Source& source, const FindPlugin& find_plugin);

/// The plugins that `read_config` will ask for, as far as its mistakes let that be seen.
std::vector<PluginRequest> plugins_in(const Source& source);

}  // namespace culab::config
