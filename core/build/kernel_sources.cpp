#include "build/kernel_sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/system.hpp"
#include "build/nvcc.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

/// nvcc takes "--option a,b", "--option=a,b" and, for an option of one letter, "-Ia,b".
Strings values_of(const Strings& options, const Strings& flags) {
  Strings lists;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    for (const std::string& option : options) {
      if (!flags[i].starts_with(option)) continue;
      const std::string rest = flags[i].substr(option.size());
      if (rest.empty()) {
        if (i + 1 < flags.size()) lists.push_back(flags[i + 1]);
      } else if (rest.starts_with('=')) {
        lists.push_back(rest.substr(1));
      } else if (option.size() == 2) {
        lists.push_back(rest);
      }
    }
  }
  return split(join(lists, ","), ',');
}

std::vector<os::Path> include_folders(const KernelSources& sources) {
  const Strings names =
      concat(split(os::environment("CPATH"), ':'),
             values_of({"-I", "--include-path", "-isystem", "--system-include"}, sources.flags));
  std::vector<os::Path> folders;
  folders.reserve(names.size());
  for (const std::string& name : names) folders.push_back(os::Path(sources.folder) / name);
  return folders;
}

/// The same whichever system saved it, and empty if it is gone.
std::string text_of(const os::Path& file) {
  std::string text = exists(file) ? os::read_file(file) : "";
  std::erase(text, '\r');
  return text;
}

/// Whatever condition they stand under, since other values may choose other headers. A name that
/// is defined as a macro counts too, for `#include TILES`.
Strings includes_in(const std::string& text) {
  Strings names;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t sign = line.find('#');
    const std::size_t word = std::min(line.find("include", sign), line.find("define", sign));
    const std::size_t start = line.find_first_of("\"<", word);
    if (start == std::string::npos) continue;
    names.push_back(line.substr(start + 1, line.find_first_of("\">", start + 1) - start - 1));
  }
  return names;
}

std::optional<os::Path> find_in(const std::vector<os::Path>& folders, const std::string& name) {
  for (const os::Path& folder : folders) {
    std::error_code absent;
    if (fs::is_regular_file(folder / name, absent)) return fs::canonical(folder / name);
  }
  return std::nullopt;
}

}  // namespace

Strings files_of(const KernelSources& sources) {
  const std::vector<os::Path> folders = include_folders(sources);
  Strings files = sources.paths;
  const auto add = [&](const Strings& names, const os::Path& first_folder) {
    std::vector<os::Path> all{first_folder};
    all.insert(all.end(), folders.begin(), folders.end());
    for (const std::string& name : names) {
      const auto header = find_in(all, name);
      if (header && !has(files, header->string())) files.push_back(*header);
    }
  };
  add(values_of({"-include", "--pre-include"}, sources.flags), sources.folder);
  for (std::size_t next = 0; next < files.size();) {  // The list grows on the way.
    const os::Path file = files[next++];
    add(includes_in(text_of(file)), file.parent_path());
  }
  return files;
}

std::string digest_of(const KernelSources& sources) {
  std::string digests;
  for (const std::string& file : files_of(sources)) digests += digest(text_of(file));
  return digest(digests);
}

std::vector<os::Path> kernel_folders_of(const os::Path& library) {
  std::vector<os::Path> folders{library.parent_path()};
  const os::Path note = os::Path(library).replace_extension(".folder");
  if (exists(note)) folders.emplace_back(os::read_file(note));
  folders.push_back(os::installation() / "share/culab/plugins" / library.stem());
  return folders;
}

KernelSources find_kernel_sources(const PluginInfo& plugin, const std::vector<os::Path>& folders,
                                  const Strings& flags, const os::Path& folder) {
  KernelSources sources{.folder = folder};
  std::ranges::transform(flags, std::back_inserter(sources.flags), with_home);
  for (const KernelFile& kernel : plugin.kernels) {
    const auto path = find_in(folders, kernel.file);
    if (!path)
      throw UsageError(
          fmt::format("the plugin '{}' has a kernel in {}, which is missing; put it in {}",
                      plugin.name, kernel.file, folders[0].string()));
    refuse_for_shell(*path, "\"\n");
    sources.paths.push_back(*path);
  }
  sources.digest = digest_of(sources);
  return sources;
}

}  // namespace culab
