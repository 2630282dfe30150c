#include "fence/family.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "base/text.hpp"

namespace culab::fence {
namespace {

std::multimap<int, int> children_by_parent() {
  std::multimap<int, int> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (!all_digits(entry.path().filename().string())) continue;
    std::string status;  // "7 (name) S 1 ...", in which the name may hold anything.
    std::getline(std::ifstream(entry.path() / "stat"), status, '\0');
    const Strings fields = split(status.substr(status.rfind(')') + 1), ' ');
    if (fields.size() > 2) children.emplace(std::stoi(fields[2]), std::stoi(status));
  }
  return children;
}

}  // namespace

void signal_descendants(int number) {
  std::multimap<int, int> children = children_by_parent();
  std::vector<int> family{::getpid()};
  for (std::size_t i = 0; i < family.size(); ++i) {
    while (const auto child = children.extract(family[i])) {
      family.push_back(child.mapped());
      ::kill(child.mapped(), number);
    }
  }
}

void kill_descendants() {
  while (true) {
    pid_t reaped = 0;
    while ((reaped = ::waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) continue;
    if (reaped < 0) return;
    signal_descendants(SIGKILL);  // Again each time, since one may just have forked.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace culab::fence
