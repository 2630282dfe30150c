// Finds plugins, and learns what they declare without loading them here.
#pragma once

#include <future>
#include <map>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "model/plugin.hpp"

namespace culab {

struct Listing {
  std::vector<Plugin> plugins;

  /// A file that is no usable plugin.
  struct Broken {
    std::string name;  // That of the file, as a guess at the plugin's.
    std::string message;
  };
  std::vector<Broken> broken;
};

class Catalog {
 public:
  /// Searches `folders`, then CULAB_PLUGIN_PATH, then those of the installation.
  explicit Catalog(const Strings& folders);

  const Listing& listing();

  /// Paths start at `folder`. Throws UsageError with the cause.
  Plugin find(const PluginRequest& request, const os::Path& folder);

  /// Compiles the .cu files among them side by side. `find` then gives each outcome.
  void compile_ahead(const std::vector<PluginRequest>& requests, const os::Path& folder);

  /// The architectures of the visible GPUs, by number.
  const std::vector<int>& cards();

 private:
  Plugin find_by_name(const std::string& name);
  Plugin compile_plugin(const PluginRequest& request, const os::Path& folder);

  std::vector<os::Path> folders_;
  std::optional<Listing> listing_;
  std::optional<std::vector<int>> cards_;
  std::map<Strings, std::shared_future<Plugin>> compiled_;
};

/// Changes with the files that a worker loads.
std::string stamp_of(const Plugin& plugin);

/// Whether the text names a file rather than an installed plugin.
bool is_plugin_path(const std::string& text);

}  // namespace culab
