#include "build/toolkit.hpp"

#include <algorithm>

#include "base/system.hpp"

namespace culab {

std::optional<os::Path> find_cuda_tool(const std::string& name) {
  const os::Path home = os::environment("CUDA_HOME"),
                 usual = "/usr/local/cuda/bin" / os::Path(name);
  if (!home.empty() && exists(home / "bin" / name)) return absolute(home / "bin" / name);
  auto on_path = os::find_program(name);
  const bool distributions =
      on_path && (on_path->parent_path() == "/usr/bin" || on_path->parent_path() == "/bin");
  if ((!on_path || distributions) && exists(usual)) return usual;
  return on_path;
}

std::optional<os::Path> find_sanitizer() {
  const os::Path chosen = os::environment("CULAB_SANITIZER");
  if (chosen.empty()) return find_cuda_tool("compute-sanitizer");
  return exists(chosen) ? std::optional(chosen) : std::nullopt;
}

bool is_foreign_file(const os::Path& file) {
  std::error_code absent;
  // Not all of the toolkit's folder, which may be /usr and hold the user's project too.
  static const os::Path toolkit =
      canonical(find_cuda_tool("nvcc").value_or("/usr/bin/nvcc"), absent)
          .parent_path()
          .parent_path();
  static const Strings folders{toolkit / "include", toolkit / "lib", toolkit / "extras", "/usr/lib",
                               weakly_canonical(os::installation() / "include/culab", absent)};
  const std::string real = weakly_canonical(file, absent);
  const auto holds_it = [&](const std::string& folder) { return os::is_within(real, folder); };
  // These also tell the headers of conda's compilers, and of a toolkit that is no longer here.
  return contains(real, "/usr/include/") || contains(real, "/include/c++/") ||
         contains(real, "-linux/include/") || std::ranges::any_of(folders, holds_it);
}

}  // namespace culab
