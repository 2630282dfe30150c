// The home folder of a user who is not root, with a project in it, and a culab that believes it has
// a GPU. So programs get their check runs on any machine.
#pragma once

#include <map>

#include "support/sandbox.hpp"

namespace culab::test {

/// By path: the kind, rights and contents of all in a folder.
using Tree = std::map<std::string, std::string>;

/// With `times`, also when each was changed.
Tree tree_of(const os::Path& folder, bool times = false);

class Home {
 public:
  Home();

  /// Makes the files anew: project/{log,state,sub/a,link} and data/results, each holding "1".
  void reset() const;

  /// In the project, as that user. $CULAB is the command, and $OUT a place for its report.
  [[nodiscard]] os::Command command(const std::string& shell_line) const;
  [[nodiscard]] os::Completed shell(const std::string& shell_line) const;

  /// `culab run sh FLAGS -- -ec SCRIPT`, for a shell.
  static std::string culab_line(const std::string& script, const std::string& flags = "");

  [[nodiscard]] os::Path folder() const { return box / "home"; }
  [[nodiscard]] std::string read(const os::Path& name) const {
    return box.read("home/project" / name);
  }

  /// Of the last report.
  [[nodiscard]] Result row() const { return box.results("reports/out").results.at(0); }

  Sandbox box;
};

/// Zombies do not count.
bool is_alive(const std::string& process);

}  // namespace culab::test
