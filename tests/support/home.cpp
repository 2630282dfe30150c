#include "support/home.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace culab::test {
namespace {

namespace fs = std::filesystem;

constexpr int nobody = 65534;

void give_to_user(const os::Path& folder) {
  if (::geteuid() != 0) return;
  const std::string owner = fmt::format("{0}:{0}", nobody);
  if (!os::run({{"chown", "-hR", owner, folder}}).exit.ok())
    throw std::runtime_error("chown failed");
}

}  // namespace

Tree tree_of(const os::Path& folder, bool times) {
  Tree tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    std::string& text = tree[entry.path().lexically_relative(folder)];
    const fs::file_status status = entry.symlink_status();
    text = fmt::format("{} {:o} ", static_cast<int>(status.type()),
                       static_cast<int>(status.permissions()));
    if (entry.is_symlink()) text += read_symlink(entry).string();
    if (is_regular_file(status))
      text += fmt::format("{} ", entry.file_size()) + os::read_file(entry, 1 << 20);
    if (times && !entry.is_symlink())
      text += std::to_string(entry.last_write_time().time_since_epoch().count());
  }
  return tree;
}

Home::Home() {
  for (const char* file : {"bin/culab", "bin/without_call", "lib/culab/culab-keeper",
                           "lib/culab/libculab-injected.so"}) {
    fs::create_directories((box / file).parent_path());
    fs::copy_file(build_folder / file, box / file);
  }
  box.write_program(
      "bin/culab-worker",
      R"(echo '{"probe":{"cards":[{"id":"abc123","name":"Mock","architecture":"sm_86"}]}}')");
  for (const char* name : {"reports", "tmp"}) fs::create_directory(box / name);
  reset();
}

void Home::reset() const {
  os::remove_tree(folder());
  for (const char* file : {"project/log", "project/state", "project/sub/a", "data/results"})
    os::write_file(folder() / file, "1\n", os::Durability::none);
  fs::create_symlink("../data/results", folder() / "project/link");
  give_to_user(box / "");
}

os::Command Home::command(const std::string& shell_line) const {
  Strings arguments{"sh", "-c", shell_line};
  if (::geteuid() == 0)
    arguments = concat({"setpriv", fmt::format("--reuid={}", nobody),
                        fmt::format("--regid={}", nobody), "--clear-groups"},
                       arguments);
  return {arguments,
          {"HOME=" + folder().string(), "TMPDIR=" + (box / "tmp").string(), "PATH=/usr/bin:/bin",
           "SHELL=/bin/sh", "CULAB=" + (box / "bin/culab").string(),
           "OUT=" + (box / "reports/out").string()},
          folder() / "project"};
}

os::Completed Home::shell(const std::string& shell_line) const {
  return os::run(command(shell_line));
}

std::string Home::culab_line(const std::string& script, const std::string& flags) {
  return fmt::format("$CULAB run sh --out $OUT --force {} -- -ec {}", flags, shell_word(script));
}

bool is_alive(const std::string& process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + trimmed(process) + "/stat"), status);
  return !status.empty() && !contains(status, ") Z ");
}

}  // namespace culab::test
