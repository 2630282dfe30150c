#include "build/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/system.hpp"
#include "build/compile.hpp"
#include "build/kernel_sources.hpp"
#include "build/nvcc.hpp"
#include "build/program_files.hpp"
#include "build/python.hpp"
#include "build/revision.hpp"
#include "execute/worker_process.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

constexpr double load_limit = 10;
constexpr std::size_t loads_at_once = 16;

os::Path locate(const PluginRequest& request, const os::Path& folder) {
  os::Path path = fs::absolute(folder / with_home(request.name_or_path)).lexically_normal();
  if (!is_plugin_path(request.name_or_path) || is_regular_file(path)) return path;
  throw UsageError(
      fmt::format("there is no file {}; in a config, a plugin's path starts at the config's folder",
                  path.string()));
}

Strings key_of(const PluginRequest& request, const os::Path& folder) {
  return {folder, request.name_or_path, join(request.flags, "\n"), join(request.libraries, "\n")};
}

/// `origin` is the file that the user knows.
Plugin describe(const os::Path& path, const os::Path& origin) {
  const std::string stamp = os::file_stamp(path);
  if (stamp.empty())
    throw UsageError(
        fmt::format("{} is a broken symbolic link; fix or remove it", origin.string()));
  std::string cause;
  try {
    const Message answer = ask_worker({"describe", path}, load_limit);
    if (answer.plugin) return {*answer.plugin, path, stamp};
    cause = answer.refusal.value_or("it gave no description");
  } catch (const WorkerLost& lost) {
    cause = fmt::format("it {} while loading. {} Rebuild or remove it",
                        lost.symptom == Symptom::timed_out ? "hung" : "crashed", lost.what());
  }
  throw UsageError(fmt::format("{} cannot be used: {}", origin.string(), cause));
}

std::vector<os::Path> libraries_in(const std::vector<os::Path>& folders) {
  std::set<os::Path> files;
  for (const os::Path& folder : folders) {
    std::error_code ignored;  // A folder that is not there holds no plugins.
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.path().extension() == ".so")
        files.insert(fs::weakly_canonical(entry.path(), ignored));
    }
  }
  return {files.begin(), files.end()};
}

/// Neither of two plugins of one name is chosen, since either could be the stale one.
void set_aside_namesakes(Listing& listing) {
  std::map<std::string, Strings> paths;
  for (const Plugin& plugin : listing.plugins) paths[plugin.info.name].push_back(plugin.path);
  std::erase_if(listing.plugins,
                [&](const Plugin& plugin) { return paths[plugin.info.name].size() > 1; });
  for (const auto& [name, files] : paths) {
    if (files.size() < 2) continue;
    listing.broken.push_back(
        {name,
         fmt::format("{} are both plugins named '{}'; remove or rename one, or name it by its path",
                     listed(files), name)});
  }
}

/// An edit to a kernel's file makes it another plugin, for --resume, merge and compare.
void add_kernels(Plugin& plugin, const std::vector<os::Path>& folders, const Strings& flags,
                 const os::Path& folder) {
  if (plugin.info.kernels.empty()) return;
  plugin.kernels = find_kernel_sources(plugin.info, folders, flags, folder);
  BuildInfo& build = plugin.info.build;
  build.digest = digest(build.digest + plugin.kernels.digest);
  build.source_digest = digest(build.source_digest + plugin.kernels.digest);
}

/// For a plugin that was given as the source at `path`. It has its other sources already.
void add_kernels_and_revision(Plugin& plugin, const os::Path& path, const Strings& flags,
                              const os::Path& folder) {
  add_kernels(plugin, {path.parent_path()}, flags, fs::canonical(folder / "."));
  plugin.sources = concat(plugin.sources, plugin.kernels.files);
  note_revision(plugin.sources, plugin.info.build);
}

}  // namespace

Catalog::Catalog(const Strings& folders) : folders_(folders.begin(), folders.end()) {
  for (const os::Path& folder : folders_) {
    if (!is_directory(folder))
      throw UsageError(fmt::format("--plugins {} is not a folder", folder.string()));
  }
  for (const std::string& folder : split(os::environment("CULAB_PLUGIN_PATH"), ':'))
    folders_.emplace_back(folder);
  folders_.push_back(os::installation() / "lib/culab/plugins");
  folders_.push_back(os::installation() / "share/culab/plugins");
}

const Listing& Catalog::listing() {
  if (listing_) return *listing_;
  Listing listing;
  const std::vector<os::Path> files = libraries_in(folders_);
  std::vector<std::future<Plugin>> loads;
  for (std::size_t i = 0; i < files.size(); ++i) {
    while (loads.size() < std::min(files.size(), i + loads_at_once)) {
      loads.push_back(
          std::async(std::launch::async, describe, files[loads.size()], files[loads.size()]));
    }
    try {
      listing.plugins.push_back(loads[i].get());
    } catch (const UsageError& error) {
      listing.broken.push_back({files[i].stem(), error.what()});
    }
  }
  set_aside_namesakes(listing);
  std::ranges::sort(listing.plugins, {}, [](const Plugin& plugin) { return plugin.info.name; });
  return listing_.emplace(listing);
}

Plugin Catalog::find_by_name(const std::string& name) {
  Strings names;
  for (const Plugin& plugin : listing().plugins) {
    if (plugin.info.name == name) return plugin;
    names.push_back(plugin.info.name);
  }
  if (const auto* broken = find_named(listing().broken, name)) throw UsageError(broken->message);
  throw UsageError(
      fmt::format("there is no plugin '{}'; {}{}", name, suggest(name, names),
                  listing().broken.empty() ? "" : ". Some files did not load: see 'culab list'"));
}

const std::vector<int>& Catalog::cards() {
  if (cards_) return *cards_;
  std::set<int> found;
  for (const Card& card : probe_gpus_in_worker().cards)
    found.insert(std::stoi(card.architecture.substr(3)));
  return cards_.emplace(found.begin(), found.end());
}

Plugin Catalog::compile_plugin(const PluginRequest& request, const os::Path& folder) {
  const os::Path path = locate(request, folder);
  if (is_program_file(path))
    throw UsageError(fmt::format("{} has a main(), so it is a program; write 'program:' for it",
                                 request.name_or_path));
  const Compiled compiled = compile({Product::plugin,
                                     {path},
                                     request.flags,
                                     request.libraries,
                                     fs::canonical(folder / "."),
                                     cards()});
  Plugin plugin = describe(compiled.file, path);
  plugin.info.build.flags = compiled.flags;
  plugin.info.build.digest = compiled.digest;
  plugin.info.build.source_digest = compiled.source_digest;
  plugin.sources = compiled.sources;
  add_kernels_and_revision(plugin, path, request.flags, folder);
  return plugin;
}

void Catalog::compile_ahead(const std::vector<PluginRequest>& requests, const os::Path& folder) {
  std::vector<std::packaged_task<Plugin()>> tasks;
  for (const PluginRequest& request : requests) {
    if (!request.name_or_path.ends_with(".cu") || compiled_.contains(key_of(request, folder)))
      continue;
    compiled_[key_of(request, folder)] =
        tasks.emplace_back([this, request, folder] { return compile_plugin(request, folder); })
            .get_future();
  }
  if (tasks.empty()) return;
  cards();  // Now, so that the threads only read it.
  os::on_all_cores(tasks.size(), [&](std::size_t i) { tasks[i](); });
}

Plugin Catalog::find(const PluginRequest& request, const os::Path& folder) {
  if (request.name_or_path.ends_with(".cu")) {
    compile_ahead({request}, folder);
    return compiled_.at(key_of(request, folder)).get();
  }
  const os::Path path = locate(request, folder);
  if (path.extension() == ".py") {
    Plugin plugin = describe_python(path, request.python_arguments);
    add_kernels_and_revision(plugin, path, request.flags, folder);
    return plugin;
  }
  Plugin plugin = is_plugin_path(request.name_or_path) ? describe(path, path)
                                                       : find_by_name(request.name_or_path);
  plugin.info.build.digest = digest(os::read_file(plugin.path));
  add_kernels(plugin, kernel_folders_of(plugin.path), {}, "/");
  if (is_plugin_path(request.name_or_path)) plugin.sources = {path};
  return plugin;
}

std::string stamp_of(const Plugin& plugin) {
  std::string stamps;
  for (const std::string& file : plugin.info.python ? plugin.sources : Strings{plugin.path}) {
    if (!has(plugin.kernels.files, file)) stamps += os::file_stamp(file);
  }
  return stamps;
}

bool is_plugin_path(const std::string& text) {
  return contains(text, "/") || text.ends_with(".so") || text.ends_with(".cu") ||
         text.ends_with(".py");
}

}  // namespace culab
