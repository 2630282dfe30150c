#include "subject/program/outputs/collect.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace culab {
namespace {

constexpr std::size_t most_bytes_of_a_run = std::size_t{128} << 20;

bool is_cache(const os::Path& name) {
  return std::ranges::any_of(name.parent_path(), [](const os::Path& part) {
    const std::string folder = part;
    return folder.starts_with('.') || folder == "__pycache__" ||
           folder.starts_with("torchinductor_");
  });
}

}  // namespace

void OutputCollector::add_printed(const char* stream, std::string_view text) {
  std::string& kept = outputs[stream];
  kept += text.substr(0, most_bytes_of_a_run - kept.size());
}

void OutputCollector::add_files(const os::Path& tree, const os::Path& folder) {
  namespace fs = std::filesystem;
  const os::Path home = weakly_canonical(folder.empty() ? fs::current_path() : folder);
  std::vector<os::Path> files;
  for (const auto& file :
       fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied)) {
    if (!file.is_symlink() && file.is_regular_file()) files.push_back(file);
  }
  std::ranges::sort(files);  // So that each run keeps the same ones.
  for (const os::Path& file : files) {
    const os::Path path = "/" / file.lexically_relative(tree);
    const os::Path name = os::is_within(path, home) ? path.lexically_relative(home) : path;
    if (is_cache(name) || os::is_within(path, "/dev")) continue;
    permissions(file, fs::perms::owner_read, fs::perm_options::add);
    const bool fits = kept_bytes_ + file_size(file) <= most_bytes_of_a_run;
    // A file of that name must not take the place of a stream.
    std::string& bytes = outputs[(outputs.contains(name) ? "./" : "") + name.string()];
    bytes = fits ? os::read_file(file) : digest_file(file) + '\0';
    kept_bytes_ += bytes.size();
  }
}

}  // namespace culab
