#include "build/nvcc.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

namespace culab {

std::vector<int> known_architectures(const os::Path& nvcc) {
  std::vector<int> known;
  for (const std::string& name : split(os::run({{nvcc, "--list-gpu-arch"}}).out, '\n'))
    known.push_back(std::atoi(name.c_str() + name.rfind('_') + 1));
  return known;
}

void refuse_for_shell(const std::string& text, std::string_view special) {
  const std::size_t at = text.find_first_of(special);
  if (at == std::string::npos) return;
  throw UsageError(
      fmt::format("nvcc would hand '{}' to a shell; write it without '{}'", text, text[at]));
}

void remove_old_builds(const os::Path& entry) {
  constexpr std::chrono::days keep_unused{30};
  std::error_code ignored;
  for (const auto& build : std::filesystem::directory_iterator(entry, ignored)) {
    if (build.is_directory() &&
        build.last_write_time() < std::filesystem::file_time_type::clock::now() - keep_unused)
      std::filesystem::remove_all(build, ignored);
  }
}

os::Path cache_folder() {
  const std::string cache = os::environment("XDG_CACHE_HOME"), home = os::environment("HOME");
  if (cache.empty() && home.empty())
    throw UsageError("there is nowhere to keep compiled code; set HOME or XDG_CACHE_HOME");
  return std::filesystem::absolute(cache.empty() ? os::Path(home) / ".cache" : os::Path(cache)) /
         "culab";
}

std::string with_home(std::string text) {
  const std::size_t tilde = text.find("~/");
  if (tilde < text.find('/')) text.replace(tilde, 1, os::environment("HOME"));
  return text;
}

}  // namespace culab
