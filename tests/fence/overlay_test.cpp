// Whatever a program does to files, a check run sees what the real run sees and changes nothing.

#include <fmt/format.h>

#include <random>

#include "subject/program/watch.hpp"
#include "support/home.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// It prints which steps failed, and all that it can see at the end.
std::string random_script(std::mt19937& random) {
  const Strings names{"log",
                      "state",
                      "sub",
                      "sub/a",
                      "sub/b",
                      "new",
                      "new/a",
                      "link",
                      "link/a",
                      "../data",
                      "../data/results",
                      "../data/new",
                      "$HOME/project/sub",
                      "sub/../log"};
  const Strings steps{"echo {2} >>{0}",
                      "echo {2} >{0}",
                      "mkdir {0}",
                      "rmdir {0}",
                      "rm {0}",
                      "rm -r {0}",
                      "mv -T {0} {1}",
                      "mv {0} {1}",
                      "cp -r {0} {1}",
                      "ln -sfn {0} {1}",
                      "truncate -s 1 {0}",
                      "chmod 750 {0}",
                      "(cd {0} && echo {2} >>a)",
                      "cat {0}",
                      "ls {0}"};
  std::string script;
  for (int number = 0; number < 25; ++number) {
    const std::string &first = names[random() % names.size()],
                      &second = names[random() % names.size()];
    script += fmt::format(fmt::runtime(steps[random() % steps.size()]), first, second, number);
    script += "; echo $?\n";
  }
  return "{ " + script +
         "cd; find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs cat; } "
         "2>/dev/null | tr '\\n' ' '";
}

std::string output_of(const Home& home, const std::string& script, fence::Mode mode,
                      const os::Path& layer = {}) {
  StandardInput input = StandardInput::from_text("");
  const os::Command command{
      {"sh", "-c", script}, {"HOME=" + home.folder().string()}, home.folder() / "project"};
  const Watched run = watch({{command, mode, false, layer}}, input);
  CHECK(run.refused == "");
  REQUIRE_FALSE(run.out.empty());
  return run.out;
}

}  // namespace

TEST_CASE("a check run before or after the real run sees the same and changes nothing") {
  const Home home;
  std::mt19937 random(3);
  for (int round = 0; round < 25; ++round) {
    const std::string script = random_script(random);
    INFO(script);
    home.reset();
    const os::TemporaryFolder first, earlier;
    const Tree at_start = tree_of(home.folder(), true);
    const std::string before = output_of(home, script, fence::Mode::fenced, first.path());
    REQUIRE(tree_of(home.folder(), true) == at_start);

    const std::string real = output_of(home, script, fence::Mode::recorded, earlier.path());
    const Tree at_end = tree_of(home.folder(), true);
    const std::string after = output_of(home, script, fence::Mode::fenced, earlier.path());
    REQUIRE(tree_of(home.folder(), true) == at_end);
    CHECK(before == real);
    CHECK(after == real);
  }
}
