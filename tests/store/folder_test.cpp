// culab replaces only its own files, and all of them.

#include <fmt/format.h>

#include "support/home.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const std::string greeting = "experiments: [{program: echo, args: [hello]}]";

}  // namespace

TEST_CASE("files that a program writes to the run's folder stay its own") {
  const Sandbox box;
  const Strings names{"results.csv", "results.json", "report.md", "trace.json", "trials.csv"};
  const std::string script = "rm -r out; mkdir out; for name; do echo mine >out/$name; done";
  for (int round = 0; round < 2; ++round) {
    const Ran ran = box.culab(
        concat({"run", "sh", "--out", "out", "--force", "--", "-c", script, "sh"}, names));
    CHECK(ran.code == 0);
    CHECK_CONTAINS(ran.text, "Report: out/report.culab.md");
    for (const std::string& name : names) CHECK(box.read("out/" + name) == "mine\n");
    CHECK(box.read("out/results.culab.csv").starts_with("experiment,"));
    CHECK(box.results().results.size() == 1);
  }
}

TEST_CASE("a report is not drawn over somebody else's") {
  const Sandbox box;
  REQUIRE(box.run(greeting).code == 0);
  box.write("f/results.json", box.read("out/results.json"));
  box.write("f/report.md", "# My thesis\n");
  CHECK(box.culab({"report", "f/results.json"}).code == 0);
  CHECK(box.read("f/report.md") == "# My thesis\n");
  CHECK(box.read("f/report.culab.md") == box.read("out/report.md"));
}

TEST_CASE("a forced run leaves nothing of the earlier one") {
  for (const char* example : {"tune", "programs"}) {
    const Sandbox box;
    copy(source_folder / "reports/examples" / example, box / "out",
         std::filesystem::copy_options::recursive);
    REQUIRE(box.run("experiments: [{program: printf, args: [old]}]").code == 0);
    REQUIRE(box.run(greeting).code == 0);
    REQUIRE(box.culab({"run", "config.yaml", "--out", "fresh"}).code == 0);
    Tree left = tree_of(box / "out");
    left.erase("charts");
    for (const auto& [name, text] : tree_of(box / "fresh")) CHECK(left.erase(name) == 1);
    CHECK(left == Tree{});
  }
}

TEST_CASE("a folder of the user's that is named shards is not removed") {
  const Sandbox box;
  box.write("out/shards/1/train.tar", "data");
  CHECK(box.run(greeting + "\nslurm: {shards: 2}", {"--slurm"}).code == 2);
  CHECK(box.read("out/shards/1/train.tar") == "data");
}

TEST_CASE("each row's whole output is kept") {
  const Sandbox box;
  REQUIRE(box.run("experiments: [{program: seq, params: {n: [1000, 2000]}, args: ['{n}']}]").code ==
          0);
  for (const Result& result : box.results().results) {
    const std::string file = result.program->output_files.at(0);
    CHECK(box.read("out/" + file) ==
          box.execute({"seq", plain_value(result.params[0].value)}).text);
    CHECK_CONTAINS(box.read("out/report.md"), file);
  }
}

TEST_CASE("a row that found the temporary disk full is run on --resume") {
  const Sandbox box;
  box.write("config.yaml", greeting);
  const Ran full =
      box.execute({"sh", "-c", "ulimit -f 1000; \"$0\" run config.yaml --out out", box.program});
  CHECK(full.code == 1);
  CHECK_CONTAINS(full.text, "make room there");
  CHECK(box.culab({"run", "config.yaml", "--out", "out", "--resume"}).code == 0);
  CHECK(box.results().results.at(0).output == "hello\n");
}

TEST_CASE("the journal reaches the disk while the next case runs") {
  Sandbox box;
  box.environment.insert(
      box.environment.end(),
      {"LD_PRELOAD=" + (fixture_plugins / "mocks/liblogged_sync.so").string(),
       "SYNC_LOG=" + (box / "synced").string(), "ASAN_OPTIONS=verify_asan_link_order=0"});
  box.write("config.yaml",
            "experiments: [{program: sleep, quick: true, params: {s: [0, 1000]}, args: ['{s}']}]");
  const os::Process process(box.command({box.program, "run", "config.yaml", "--out", "out"}));
  CHECK(eventually([&] { return contains(box.read("synced"), "out/journal.jsonl\n"); }));
}

TEST_CASE("a file system without locks does not stop a run") {
  Sandbox box;
  box.environment.insert(box.environment.end(),
                         {"LD_PRELOAD=" + (fixture_plugins / "mocks/libno_locks.so").string(),
                          "ASAN_OPTIONS=verify_asan_link_order=0"});
  box.write("p.cpp", "int main() {}\n");
  CHECK(box.culab({"run", "p.cpp", "--out", "out"}).code == 0);
}
