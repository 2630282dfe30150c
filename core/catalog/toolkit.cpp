#include "catalog/toolkit.hpp"

#include "os/system.hpp"

namespace culab {

std::optional<os::Path> find_cuda_tool(const std::string& name) {
  if (auto path = os::find_program(name)) return path;
  const std::string home = os::environment("CUDA_HOME");
  const os::Path path = os::Path(home.empty() ? "/usr/local/cuda" : home) / "bin" / name;
  return exists(path) ? std::optional(path) : std::nullopt;
}

std::optional<os::Path> find_sanitizer() {
  const os::Path chosen = os::environment("CULAB_SANITIZER");
  if (chosen.empty()) return find_cuda_tool("compute-sanitizer");
  return exists(chosen) ? std::optional(chosen) : std::nullopt;
}

}  // namespace culab
