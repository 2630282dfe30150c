#include "passes/source.hpp"

#include <utility>

#include "build/toolkit.hpp"

namespace culab {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{4} << 20, most_quoted_bytes = 200;

}  // namespace

bool is_foreign_source(const os::Path& path) {
  std::error_code absent;
  static const os::Path toolkit =
      canonical(find_cuda_tool("nvcc").value_or("/usr/bin/nvcc"), absent)
          .parent_path()
          .parent_path();
  const std::string real = weakly_canonical(path, absent);
  return real.starts_with("/usr/include/") || contains(real, "/include/c++/") ||
         contains(real, "-linux/include/") || real.starts_with((toolkit / "include/").string());
}

bool is_users_source(const os::Path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) && !is_foreign_source(path);
}

Strings read_source(const os::Path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return {};
  return split(os::read_file(path, most_file_bytes), '\n');
}

std::string quote_line(const os::Path& path, int line) {
  const Strings lines = read_source(path);
  if (line < 1 || std::cmp_greater(line, lines.size())) return "";
  return trimmed(lines[line - 1]).substr(0, most_quoted_bytes);
}

void finish_profiles(std::vector<Profile>& profiles, const os::Path& folder) {
  std::erase_if(profiles, [](const Profile& profile) { return profile.counters.cycles <= 0; });
  for (Profile& profile : profiles) {
    for (HotLine& hot : profile.lines) {
      const os::Path path = folder / hot.place.file;
      hot.place = {path.filename(), hot.place.line, quote_line(path, hot.place.line)};
    }
  }
}

}  // namespace culab
