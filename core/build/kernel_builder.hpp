// Builds the kernels that a plugin keeps in files of their own, on every core and only once.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "build/kernel_batch.hpp"
#include "model/plugin.hpp"

namespace culab {

/// One for each kernel that the plugin declares.
using BuiltKernels = std::vector<BuiltKernel>;

/// Safe to use from several threads.
class KernelBuilder {
 public:
  /// Called with the index of each set of values as soon as its kernels are there, by any thread.
  using Deliver = std::function<void(std::size_t, BuiltKernels)>;

  /// For a card of that architecture, such as 90; or for none, with 0. Throws UsageError if a
  /// source has changed since the plugin was found.
  void build(const Plugin& plugin, const std::vector<Params>& sets, int architecture,
             const Deliver& deliver);

 private:
  /// How one kernel is compiled, and where its builds are kept.
  struct Recipe {
    KernelBatch empty_batch;
    os::Path cache;
  };

  Recipe recipe_for(const Plugin& plugin, std::size_t kernel, int architecture);
  std::string current_version(const Recipe& recipe, const Params& macros);
  std::optional<BuiltKernel> look_up(const Recipe& recipe, const KernelInstance& instance);
  std::optional<BuiltKernels> look_up_all(const Plugin& plugin, const Params& params,
                                          int architecture);
  void compile(const Plugin& plugin, const Recipe& recipe, std::vector<KernelInstance> instances);

  std::mutex mutex_;
  std::map<Strings, Recipe> recipes_;
  std::map<Strings, std::string> version_by_macros_;
  std::set<std::string> current_versions_;    // Only builds of these may be used.
  std::map<os::Path, std::string> problems_;  // Not kept on disk: a full disk may be their cause.
};

}  // namespace culab
