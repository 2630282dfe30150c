#include "base/system.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <fstream>

#include "base/text.hpp"

namespace culab::os {
namespace {

/// The rest of the first line that starts with `key`; empty if there is none.
std::string field(const Path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return trimmed(line.substr(key.size()));
  }
  return "";
}

double amount(const std::string& text) {
  const double value = std::strtod(text.c_str(), nullptr);
  return value > 0 ? value : INFINITY;
}

}  // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string utc_time(const char* format) {
  const std::time_t seconds = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), format, ::gmtime_r(&seconds, &parts))};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path installation() {
  static const Path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return prefix;
}

std::optional<Path> find_program(const std::string& name) {
  for (const std::string& folder : split(environment("PATH"), ':')) {
    const Path path = Path(folder) / name;
    if (is_executable(path)) return absolute(path);
  }
  return std::nullopt;
}

Strings user_names() {
  const passwd* account = ::getpwuid(::getuid());
  Strings names{account != nullptr ? account->pw_name : "", environment("USER"),
                environment("LOGNAME")};
  std::erase(names, "");
  return names;
}

Strings whole_environment() {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string cpu_name() {
  const std::string rest = field("/proc/cpuinfo", "model name");
  return trimmed(rest.substr(rest.find(':') + 1));
}

std::string system_name() {
  std::string name = field("/etc/os-release", "PRETTY_NAME=");
  std::erase(name, '"');
  return name;
}

std::vector<ControlGroup> control_groups(const std::string& controller, const Path& root) {
  std::vector<ControlGroup> groups;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !has(split(split(line, ':').at(1), ','), controller)) continue;
    Path folder = root / "sys/fs/cgroup" / (unified ? "" : controller);
    groups.push_back({folder, unified});
    for (const Path& name : Path(line.substr(line.find(":/") + 1)).relative_path()) {
      folder /= name;
      groups.push_back({folder, unified});
    }
  }
  return groups;
}

double available_memory(const Path& root) {
  double least = 1024 * amount(field(root / "proc/meminfo", "MemAvailable:"));
  for (const auto& [group, unified] : control_groups("memory", root)) {
    const std::string limit = field(group / (unified ? "memory.max" : "memory.limit_in_bytes"), "");
    const std::string used = field(group / "memory.stat", unified ? "anon " : "total_rss ");
    least = std::min(least, amount(limit) - std::strtod(used.c_str(), nullptr));
  }
  return least;
}

std::size_t thread_count() {
  return std::strtoul(field("/proc/self/status", "Threads:").c_str(), nullptr, 10);
}

int terminal_width() {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

Streams become_worker() {
  Streams streams{Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
                  Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3))};
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY)).number(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // What was printed before a crash is kept.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  return streams;
}

void* map_memory(std::size_t bytes) {
  void* address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  // Touching gigabytes is then several times quicker, but a small buffer would pay for a whole
  // page.
  if (bytes >= std::size_t{32} << 20) ::madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

void unmap_memory(void* address, std::size_t bytes) {
  ::munmap(address, bytes);
}

}  // namespace culab::os
