#include "store/sources.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/system.hpp"
#include "store/privacy.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

constexpr const char* mark = ".copied-by-culab";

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

}  // namespace

Strings arguments_for_copy(const Plan& plan) {
  Strings arguments{place_of_config(plan)};
  const Privacy privacy(plan.config, plan.options);
  for (const std::string& option : plan.options)
    privacy.hide(arguments.emplace_back(portable(option, plan)));
  return arguments;
}

void refuse_foreign_sources(const os::Path& folder) {
  if (!exists(folder / sources_folder) || exists(folder / sources_folder / mark)) return;
  throw UsageError((folder / sources_folder).string() +
                   " is there already, and culab did not make it. Choose another --out");
}

void copy_sources(const Plan& plan, const os::Path& folder) {
  const os::Path root = common_folder(plan);
  const os::Path copies = fs::canonical(folder) / sources_folder;
  const auto is_within = [&](const os::Path& path) { return os::is_within(path, copies); };
  const bool runs_the_copy =
      is_within(plan.folder) || std::ranges::any_of(files_of(plan), is_within);
  if (!runs_the_copy) fs::remove_all(copies);
  os::write_file(copies / mark, "");
  for (const os::Path& file : files_of(plan)) {
    const os::Path copy = folder / sources_folder / file.lexically_relative(root);
    fs::create_directories(copy.parent_path());
    if (exists(copy) && equivalent(file, copy)) continue;
    fs::remove(copy);  // It may be read-only.
    fs::copy_file(file, copy);
  }
  os::write_file(folder / place_of_config(plan),
                 Privacy(plan.config, plan.options).hidden_config(portable(plan.config, plan)));
}

}  // namespace culab
