#include "store/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "config/node.hpp"
#include "store/privacy.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

/// It has a line for each copy, so that a file which the user has added or edited is told from
/// them.
constexpr const char* list_file = ".copied-by-culab";

std::set<os::Path> files_of(const Plan& plan) {
  std::set<os::Path> files;
  for (const Step& step : plan.steps) {
    files.insert(step.sources.begin(), step.sources.end());
    for (const auto& [name, path] : step.files) files.insert(path);
  }
  return files;
}

/// The deepest folder that holds the config and all of the files.
os::Path common_folder(const Plan& plan) {
  os::Path folder = plan.folder;
  for (const os::Path& file : files_of(plan)) {
    while (!os::is_within(file, folder)) folder = folder.parent_path();
  }
  return folder;
}

/// Only where a path starts: in a word of its own, or after a flag such as -I.
void replace_start(std::string& config, const std::string& old_start,
                   const std::string& new_start) {
  for (std::size_t at = 1; (at = config.find(old_start, at)) != std::string::npos; ++at) {
    const bool after_flag =
        at >= 2 && config[at - 2] == '-' && contains("IL", config.substr(at - 1, 1));
    if (after_flag || contains(" [\"'=,", config.substr(at - 1, 1)))
      config.replace(at, old_start.size(), new_start);
  }
}

/// With relative paths in place of those that hold only on this machine.
std::string portable(std::string text, const Plan& plan) {
  const os::Path root = common_folder(plan);
  const std::string home = (os::Path(os::environment("HOME")) / "").string();
  for (const os::Path& file : files_of(plan)) {
    const os::Path top = root != "/" ? root : root / *file.relative_path().begin();
    const std::string start = (top / "").string();
    const std::string relative = (top.lexically_relative(plan.folder) / "").string();
    replace_start(text, start, relative);
    if (start.starts_with(home)) replace_start(text, "~/" + start.substr(home.size()), relative);
  }
  return text;
}

std::string place_of_config(const Plan& plan) {
  const os::Path within = os::Path(plan.folder).lexically_relative(common_folder(plan));
  return (sources_folder / within / "config.yaml").lexically_normal();
}

/// A config without a title has its file's name, which the copy does not keep.
std::string titled_config(const Plan& plan) {
  config::Mistakes mistakes("");
  config::Node root = *config::load_yaml(plan.config, mistakes);
  if (find_named(root.entries, "title") != nullptr) return plan.config;
  const config::Node title{.kind = config::Node::scalar, .quoted = true, .text = plan.title};
  root.entries.insert(root.entries.begin(), {"title", 0, std::make_shared<config::Node>(title)});
  return config::emit_yaml(root);
}

std::string config_to_copy(const Plan& plan) {
  return Privacy(plan.config, plan.options).hidden_config(portable(titled_config(plan), plan));
}

os::Path place_of(const os::Path& file, const os::Path& root) {
  return sources_folder / file.lexically_relative(root);
}

std::string line_for(const os::Path& folder, const os::Path& place) {
  return digest_file(folder / place) + "  " + place.string();
}

std::set<std::string> read_list(const os::Path& folder) {
  const os::Path file = folder / sources_folder / list_file;
  std::set<std::string> lines;
  for (const std::string& line : split(exists(file) ? os::read_file(file) : "", '\n')) {
    if (!line.empty()) lines.insert(line);
  }
  return lines;
}

/// Those that are as culab wrote them, and the folders that are then empty.
void remove_copies(const os::Path& folder, const std::set<std::string>& list) {
  std::vector<os::Path> copies;
  for (const auto& entry : fs::recursive_directory_iterator(folder / sources_folder)) {
    const os::Path place = entry.path().lexically_relative(folder);
    if (entry.is_regular_file() && list.contains(line_for(folder, place))) copies.push_back(entry);
  }
  for (os::Path path : copies) {
    while (fs::remove(path) && fs::is_empty(path.parent_path())) path = path.parent_path();
  }
}

}  // namespace

Strings arguments_for_copy(const Plan& plan) {
  Strings arguments{place_of_config(plan)};
  const Privacy privacy(plan.config, plan.options);
  for (const std::string& option : plan.options)
    privacy.hide(arguments.emplace_back(portable(option, plan)));
  return arguments;
}

void refuse_foreign_sources(const Plan& plan, const os::Path& folder) {
  if (!exists(folder / sources_folder)) return;
  if (!exists(folder / sources_folder / list_file))
    throw UsageError((folder / sources_folder).string() +
                     " is there already, and culab did not make it. Choose another --out");
  const std::set<std::string> list = read_list(folder);
  if (list.empty()) return;  // As in format 1, whose copies cannot be told from edited ones.

  const auto refuse_to_lose = [&](const os::Path& place, const std::string& new_digest) {
    if (!is_regular_file(folder / place) || list.contains(line_for(folder, place)) ||
        digest_file(folder / place) == new_digest)
      return;
    throw UsageError(fmt::format(
        "{} was added or edited after culab copied the sources, and the new copy would replace it. "
        "Move it away, or choose another --out",
        (folder / place).string()));
  };
  const os::Path root = common_folder(plan);
  for (const os::Path& file : files_of(plan))
    refuse_to_lose(place_of(file, root), digest_file(file));
  refuse_to_lose(place_of_config(plan), digest(config_to_copy(plan)));
}

void copy_sources(const Plan& plan, const os::Path& folder) {
  const os::Path root = common_folder(plan);
  const os::Path copies = fs::canonical(folder) / sources_folder;
  const auto is_within = [&](const os::Path& path) { return os::is_within(path, copies); };
  const bool runs_the_copy =
      is_within(plan.folder) || std::ranges::any_of(files_of(plan), is_within);
  std::set<std::string> list = read_list(folder);
  if (list.empty()) os::write_file(copies / list_file, "");
  if (!runs_the_copy) remove_copies(folder, std::exchange(list, {}));

  for (const os::Path& file : files_of(plan)) {
    const os::Path place = place_of(file, root), copy = folder / place;
    fs::create_directories(copy.parent_path());
    if (exists(copy) && equivalent(file, copy)) continue;
    fs::remove(copy);  // It may be read-only.
    fs::copy_file(file, copy);
    list.insert(line_for(folder, place));
  }
  const os::Path config = place_of_config(plan);
  const std::string text = config_to_copy(plan);
  if (!exists(folder / config) || os::read_file(folder / config) != text) {
    os::write_file(folder / config, text);
    list.insert(line_for(folder, config));
  }
  os::write_file(copies / list_file, join({list.begin(), list.end()}, "\n") + "\n");
}

}  // namespace culab
