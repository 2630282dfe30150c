#include "build/kernel_sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "build/inputs.hpp"
#include "build/nvcc.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

std::optional<os::Path> find_in(const std::vector<os::Path>& folders, const std::string& name) {
  for (const os::Path& folder : folders) {
    std::error_code absent;
    if (fs::is_regular_file(folder / name, absent)) return fs::canonical(folder / name);
  }
  return std::nullopt;
}

}  // namespace

std::string digest_of(const KernelSources& sources) {
  std::string digests;
  for (const std::string& file : sources.files) digests += digest_of_source(file);
  return digest(digests);
}

std::vector<os::Path> kernel_folders_of(const os::Path& library) {
  std::vector<os::Path> folders{library.parent_path()};
  const os::Path note = os::Path(library).replace_extension(".folder");
  if (exists(note)) folders.emplace_back(os::read_file(note));
  folders.push_back(os::installation() / "share/culab/plugins" / library.stem());
  return folders;
}

KernelSources find_kernel_sources(const SubjectInfo& plugin, const std::vector<os::Path>& folders,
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
  sources.files = sources.paths;
  sources.digest = digest_of(sources);
  return sources;
}

}  // namespace culab
