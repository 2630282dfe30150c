// No gate passes on what it did not see.

#include "base/system.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string untimed(const std::string& params) {
  return experiment("misbehave",
                    "quick: true, variants: good, params: {timed: false, " + params + "}");
}

}  // namespace

TEST_CASE("compare vouches only for the rows that it compared") {
  const Sandbox box;
  box.run(untimed("n: [1, 2]"));
  std::filesystem::rename(box / "out", box / "old");
  for (const auto& [params, whole] :
       {std::pair{"n: [1, 2]", true}, {"n: 1", false}, {"n: [1, 2, 3]", false}}) {
    box.run(untimed(params));
    CHECK(box.culab({"compare", "old", "out", "--out", "c", "--force"}).code == 0);
    CHECK(contains(box.read("c/report.md"), "No regression") == whole);
    CHECK(box.culab({"compare", "old", "out", "--strict"}).code == (whole ? 0 : 3));
  }
}

TEST_CASE("old results beside the journal of a killed run count as unfinished") {
  for (const std::string first_delay : {"0s", "1h"}) {
    const Sandbox box;
    box.run(untimed("n: 1"));
    copy(box / "out", box / "old");
    box.write("config.yaml", untimed("n: 1, delay: [" + first_delay + ", 2h]"));
    {
      const os::Process killed(
          box.command({box.program, "run", "config.yaml", "--out", "out", "--force"}));
      const std::size_t cases = first_delay == "0s" ? 3 : 2;
      REQUIRE(eventually([&] { return split(box.read("log"), '\n').size() == cases; }));
    }
    for (const char* results : {"out", "out/results.json"}) {
      const Ran ran = box.culab({"compare", "old", results});
      CHECK(ran.code == 3);
      CHECK_CONTAINS(ran.text, "The new run did not finish");
    }
    CHECK(box.culab({"merge", "out", "--out", "merged"}).code == 1);
  }
}

TEST_CASE("a job on another cluster is followed whatever filters the user has set") {
  Sandbox box;
  // The job runs when squeue is asked about it rightly for the second time.
  box.write_program(
      "bin/sbatch",
      R"(for last; do :; done; cp "$last" task; echo submitted >>calls; echo '7;far')");
  box.write_program("bin/squeue", R"(
    case "$SQUEUE_STATES $*" in " --clusters=far "*--jobs=7) ;; *) exit 0 ;; esac
    echo 'CLUSTER: far'
    if [ -e asked ]; then SLURM_ARRAY_TASK_ID=1 sh task >/dev/null; else touch asked; echo PENDING; fi)");
  box.environment.push_back("PATH=" + (box / "bin").string() + ":" + os::environment("PATH"));
  box.environment.emplace_back("SQUEUE_STATES=RUNNING");
  const Ran ran =
      box.run(untimed("n: 1") + "slurm: {shards: 1, options: [--clusters=far]}", {"--slurm"});
  INFO(ran.text);
  CHECK(ran.code == 0);
  CHECK(box.read("calls") == "submitted\n");
}

TEST_CASE("a strict run fails on a warning unless the config accepts or expects it") {
  const Sandbox box;
  box.write("p.cpp",
            "#include <cstdio>\nint main() {\n  int n = 0;\n  std::printf(\"%d\", &n);\n}\n");
  const auto strictly = [&](const std::string& keys) {
    return box.run("experiments: [{program: p.cpp, " + keys + "}]", {"--strict"});
  };
  CHECK(box.run("experiments: [{program: p.cpp}]").code == 0);
  CHECK(strictly("").code == 3);
  CHECK(strictly("accept: [{finding: compiler_warning, line: 3, why: not this one}]").code == 3);
  CHECK(strictly("expect: [{finding: compiler_warning}]").code == 0);
  CHECK(strictly("accept: [{finding: compiler_warning, line: 4, why: it is a lesson}]").code == 0);
  CHECK_CONTAINS(box.read("out/report.md"), "The config accepts this: it is a lesson");
  CHECK_CONTAINS(strictly("accept: [{finding: leak}]").text,
                 "config.yaml:1: an item of 'accept' needs");
}

TEST_CASE("a debug build is a warning that takes away the tick") {
  const Sandbox box;
  box.write("p.cpp", "int main() {}\n");
  CHECK(box.run("experiments: [{program: p.cpp, build: {flags: [-G]}}]", {"--strict"}).code == 3);
  CHECK(box.results().results.at(0).findings.at(0).kind == FindingKind::debug_build);
  CHECK_FALSE(contains(box.read("out/report.md"), "✅"));
}
