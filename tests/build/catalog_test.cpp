#include <set>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "build/nvcc.hpp"
#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string library(const std::string& name) {
  return os::read_file(fixture_plugins / name);
}

const std::string tiny_plugin = R"(#include <culab/plugin.cuh>
#include "my value.h"
constexpr culab::Variant only{"only", "", culab::on_host};
constexpr culab::Metric value{"value", ""};
void run(culab::Case& c) { c.observe(only([&] { c.metric(value, VALUE + EXTRA); })); }
CULAB_EXPERIMENT("tiny", "", run, only, value)
)";

}  // namespace

TEST_CASE("each kind of bad library gets its own message and the others still work") {
  Sandbox box;
  box.write("bad/text.so", "not a library\n" + std::string(100, ' '));
  box.write("bad/truncated.so", library("misbehave.so").substr(0, 20'000));
  for (const std::string name :
       {"no_entry", "newer", "missing_symbol", "missing_library", "crashes"}) {
    box.write("bad/" + name + ".so", library("unloadable/" + name + ".so"));
  }
  std::filesystem::create_symlink("nowhere", box / "bad/dangling.so");
  box.environment[0] += ":bad";
  for (const auto& [name, message] : {std::pair{"text", "not a shared library"},
                                      {"truncated", "truncated"},
                                      {"dangling", "a broken symbolic link"},
                                      {"no_entry", "not a culab plugin"},
                                      {"newer", "interface 2"},
                                      {"missing_symbol", "nowhere_defined"},
                                      {"missing_library", "library that is missing"},
                                      {"crashes", "crashed while loading"}}) {
    const Ran ran = box.culab({"run", name});
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, message);
    CHECK_FALSE(contains(ran.text, "Bad file descriptor"));
  }
  CHECK(box.run(experiment("misbehave", "variants: good, params: {timed: false}")).code == 0);
}

TEST_CASE("a library that hangs while loading is given up on") {
  const Sandbox box;
  box.write("bad/hangs.so", library("unloadable/hangs.so"));
  const Ran ran = box.culab({"list", "--plugins", "bad"});
  CHECK(ran.code == 0);
  CHECK_CONTAINS(ran.text, "hung while loading");
  CHECK_CONTAINS(ran.text, "misbehave");
}

TEST_CASE("a dropped library is found by its own name unless another has it") {
  Sandbox box;
  box.write("é dir/any.so", library("misbehave.so"));
  CHECK_CONTAINS(box.culab({"list", "misbehave", "--plugins", "é dir"}).text,
                 "both plugins named 'misbehave'");
  CHECK(box.culab({"list", "fill", "--plugins", "é dir"}).code == 0);
  box.environment.erase(box.environment.begin());
  CHECK_CONTAINS(box.culab({"list", "misbehave", "--plugins", "é dir"}).text, "late_crash");
  CHECK_CONTAINS(box.culab({"list", "fil"}).text, "did you mean 'fill'");
}

TEST_CASE("a source plugin is compiled again only when something that went into it changes") {
  const Sandbox box;
  box.write("é, dir/tiny.cu", tiny_plugin);
  box.write("é, dir/my value.h", "#define VALUE 1\n");
  const auto outcome = [&](const std::string& flags) {
    box.write("é, dir/c.yaml",
              experiment("tiny.cu", "build: {flags: " + flags + ", libraries: m}"));
    const Ran ran = box.culab({"run", "é, dir/c.yaml", "--out", "out", "--force"});
    INFO(ran.text);
    REQUIRE(ran.code == 0);
    return std::pair(contains(ran.text, "Compiling"),
                     box.results().results.at(0).metrics.at("value"));
  };
  CHECK(outcome("-DEXTRA=10") == std::pair(true, 11.0));
  CHECK(outcome("-DEXTRA=10") == std::pair(false, 11.0));
  box.write("é, dir/my value.h", "#define VALUE 2\n");
  CHECK(outcome("-DEXTRA=10") == std::pair(true, 12.0));
  CHECK(outcome("-DEXTRA=20 -G") == std::pair(true, 22.0));
  CHECK_CONTAINS(box.read("out/report.md"), "a debug build");
  CHECK_CONTAINS(box.read("out/report.md"), "-DEXTRA=20");
}

TEST_CASE("a compile error points at the user's line") {
  const Sandbox box;
  box.write("tiny.cu", "\n\nint x = undeclared;\n");
  const Ran ran = box.culab({"run", "tiny.cu"});
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text, "tiny.cu(3): error");
}

TEST_CASE("a config's text never reaches the shell that nvcc uses") {
  const Sandbox box;
  box.write("tiny.cu", "#error stop\n");
  box.write("$(touch owned).cu", "#error stop\n");
  for (const std::string keys :
       {"'$(touch owned).cu', name: a", "tiny.cu, build: {flags: ['-DA=$(touch owned)']}",
        "tiny.cu, build: {flags: ['-Xcompiler=-O2;touch owned']}",
        "tiny.cu, build: {libraries: ['m`touch owned`']}"}) {
    CHECK(box.run("experiments: [{plugin: " + keys + "}]").code == 2);
    CHECK_FALSE(exists(box / "owned"));
  }
}

TEST_CASE("flags suit the cards and keep the defaults that they do not replace") {
  const auto flags = [](const Strings& given, const std::vector<int>& cards) {
    return join(choose_flags(given, cards, {75, 86, 90, 80}), " ");
  };
  CHECK_CONTAINS(flags({"-Xptxas", "-O2"}, {}), "-O3 -lineinfo -arch=sm_75 -Xptxas -O2");
  CHECK_FALSE(contains(flags({"-Xptxas=-v", "-O2"}, {}), "-O3"));
  CHECK(flags({}, {61, 86}).ends_with("-lineinfo -gencode=arch=compute_86,code=sm_86"));
  CHECK(flags({}, {90}).ends_with("-lineinfo -gencode=arch=compute_90a,code=sm_90a"));
  CHECK(flags({}, {120}).ends_with("-lineinfo -gencode=arch=compute_90,code=compute_90"));
  CHECK(flags({"-arch", "sm_90a"}, {86}) == flags({}, {90}));
  CHECK_THROWS_AS(flags({}, {61}), UsageError);
}

TEST_CASE("an instruction of Hopper's own compiles") {
  const Sandbox box;
  box.write(
      "tiny.cu",
      tiny_plugin + R"(__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); })");
  box.write("my value.h", "#define VALUE 1\n#define EXTRA 1\n");
  CHECK(box.run(experiment("tiny.cu", "build: {flags: [-arch=sm_90a]}")).code == 0);
}

TEST_CASE("a config's plugins are compiled side by side with the nvcc of CUDA_HOME") {
  if (os::core_count() < 2) skip_for_want_of("two cores");
  Sandbox box;
  // Each compilation waits for the other to start, and then fails with its own words.
  box.write_program("cuda/bin/nvcc", R"(
    case $1 in --list-gpu-arch) echo compute_50; exit ;; --*) exit ;; esac
    touch "$1.started"
    for _ in $(seq 200); do [ -e a.cu.started ] && [ -e b.cu.started ] && echo "met $1" && break; sleep 0.05; done
    exit 1)");
  box.environment.push_back("CUDA_HOME=" + (box / "cuda").string());
  box.write("a.cu", "");
  box.write("b.cu", "");
  const Ran ran = box.run("experiments:\n- {plugin: a.cu}\n- {plugin: b.cu}\n");
  CHECK_CONTAINS(ran.text, "met ./a.cu");
  CHECK_CONTAINS(ran.text, "met ./b.cu");
}

TEST_CASE("an edit leaves an earlier build alone and its shards are not merged with the others") {
  const Sandbox box;
  const auto run_shard = [&](const std::string& folder, const std::string& shard,
                             const char* value) {
    box.write(folder + "/tiny.cu", tiny_plugin);
    box.write(folder + "/my value.h", std::string("#define EXTRA 0\n#define VALUE ") + value);
    box.write(folder + "/c.yaml", "experiments: [{plugin: tiny.cu}, {plugin: tiny.cu}]");
    return box
        .culab({"run", folder + "/c.yaml", "--shard", shard + "/2", "--out", folder + shard,
                "--force"})
        .text;
  };
  const auto builds = [&] {
    return box.execute({"sh", "-c", "stat -c '%i %n' cache/culab/*/*/tiny.so"}).text;
  };
  run_shard("here", "1", "1");
  const std::string first_build = builds();
  run_shard("here", "2", "2");
  CHECK_CONTAINS(builds(), first_build);
  CHECK_CONTAINS(box.culab({"merge", "here1", "here2", "--out", "all"}).text,
                 "another version of the plugin");

  run_shard("there", "2", "1");
  CHECK(box.culab({"merge", "here1", "there2", "--out", "all"}).code == 0);
  CHECK_FALSE(contains(run_shard("here", "2", "1"), "Compiling"));
}

TEST_CASE("a build whose header was saved while nvcc ran passes for neither version") {
  Sandbox box;
  const std::string edit = "sleep 0.05; echo '#define VALUE 2' >'my value.h'";
  box.write_program("cuda/bin/nvcc",
                    shell_word(find_cuda_tool("nvcc").value_or("nvcc").string()) +
                        " \"$@\" || exit; [ $1 != ./tiny.cu ] || grep -q 2 my* || { " + edit +
                        "; }");
  box.environment.push_back("CUDA_HOME=" + (box / "cuda").string());
  box.write("tiny.cu", tiny_plugin);
  box.write("my value.h", "#define VALUE 1\n");
  std::set<std::string> digests;
  for (const double value : {1, 2}) {
    box.run(experiment("tiny.cu", "build: {flags: -DEXTRA=0}"));
    CHECK(box.results().results.at(0).metrics.at("value") == value);
    digests.insert(box.results().experiments.at(0).subject.build.source_digest);
  }
  CHECK(digests.size() == 2);
}
