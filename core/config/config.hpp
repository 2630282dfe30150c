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
  FindFile find_file = [](const std::string& name) { return DataFile{name}; };
};

/// Throws a UsageError that lists every mistake.
Plan read_config(const Source& source, const FindPlugin& find_plugin);

/// The plugins that `read_config` will ask for, as far as its mistakes let that be seen.
std::vector<PluginRequest> plugins_in(const Source& source);

/// Gives the run the config's title, description, questions and charts. No plugin is needed. Throws
/// UsageError if the config asks for other measurements, or has mistakes.
void take_wording_from(const Source& source, Run& run);

/// A stored config without what changes no measurement. Nothing if the text is no config.
std::optional<std::string> measured_part_of(const std::string& stored);

/// The text of a config that runs a plugin with its defaults.
std::string config_for_plugin(const std::string& name_or_path);

/// The same for one program, with its arguments and input.
std::string config_for_program(const Program& program);

}  // namespace culab::config
