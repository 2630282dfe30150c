#include "build/toolkit.hpp"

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

}  // namespace culab
