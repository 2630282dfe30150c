// --source, -D and -I, and what is given in place of a program's sources.

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

void write_project(const Sandbox& box) {
  box.write("include/solver.h", "int solve(void);\n");
  box.write("src/main.cpp", R"(#include <cstdio>
extern "C" {
#include "solver.h"
}
int main(int argc, char** argv) { std::printf("%d %s\n", solve(), argv[argc - 1]); }
)");
  box.write("src/solver.c", "#include \"solver.h\"\nint solve(void) { return BLOCK * STEPS; }\n");
}

}  // namespace

TEST_CASE("build flags: a program gets them, and keeps its own arguments") {
  const Sandbox box;
  write_project(box);
  const Ran ran = box.culab({"run", "-DBLOCK=32", "src/main.cpp", "--source", "src/solver.c", "-D",
                             "STEPS=2", "-Iinclude", "--once", "--out", "out", "--", "-DMINE"});
  CHECK(ran.code == 0);
  CHECK_CONTAINS(ran.text, "64 -DMINE");
  CHECK_CONTAINS(box.results().config, "sources: [src/solver.c]");
  CHECK_CONTAINS(box.results().config, "flags: [-DBLOCK=32, -DSTEPS=2, -Iinclude]");
}

TEST_CASE("build flags: a run is resumed only with the same ones") {
  const Sandbox box;
  write_project(box);
  const auto resume = [&](const std::string& block) {
    return box.culab({"run", "src/main.cpp", "--source=src/solver.c", block, "-DSTEPS=1", "-I",
                      "include", "--once", "--resume", "--out", "out", "--", "steps"});
  };
  CHECK_CONTAINS(resume("-DBLOCK=32").text, "32 steps");
  const Ran again = resume("-DBLOCK=32");
  CHECK(again.code == 0);
  CHECK_FALSE(contains(again.text, "32 steps"));
  CHECK(resume("-DBLOCK=64").code == 2);
}

TEST_CASE("build flags: a plugin's source gets them") {
  const Sandbox box;
  box.write("include/block.h", "static_assert(BLOCK == 32);\n");
  box.write("mine.cu", "#include \"block.h\"\n" +
                           os::read_file(source_folder / "core/sdk/starter/starter.cu"));
  const Ran ran = box.culab({"check", "mine.cu", "-DBLOCK=32", "-Iinclude"});
  CHECK_CONTAINS(ran.text, "Valid");
}

TEST_CASE("build flags: they are refused where nothing would use them") {
  const Sandbox box;
  box.write("main.cu", "int main() {}\n");
  box.write("kernels.cu", "__global__ void fill() {}\n");
  box.write("train.py", "print(1)\n");
  box.write("config.yaml", "experiments: [{program: main.cu}]");
  box.write_program("app", "true");
  const std::vector<std::pair<Strings, std::string>> refusals{
      {{"config.yaml", "-DN=1"}, "is a config. Give its experiment 'build: {flags: [-DN=1]}'"},
      {{"config.yaml", "--source", "kernels.cu"}, "'build: {sources: [kernels.cu]}'"},
      {{"./app", "-Iinclude"}, "culab does not compile ./app"},
      {{"train.py", "--source", "kernels.cu"}, "culab does not compile train.py"},
      {{"fill", "-DN=1"}, "culab does not compile fill"},
      {{"kernels.cu", "--source", "main.cu"}, "Name the file with main() first"},
      {{"main.cu", "--source", "gone.cu"}, "there is no file gone.cu"},
      {{"main.cu", "--source", "solver.h"}, "Headers are found with -I"},
      {{"main.cu", "kernels.cu"}, "after a --source"},
      {{"main.cu", "-D", ""}, "need a value"}};
  for (const auto& [arguments, text] : refusals) {
    const Ran ran = box.culab(concat({"run"}, arguments));
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, text);
  }
}

TEST_CASE("build flags: a Makefile is told what to give in its place") {
  const Sandbox box;
  for (const char* name : {"Makefile", "makefile", "GNUmakefile", "src/CMakeLists.txt"}) {
    box.write(name, "app: main.cu\n\tnvcc main.cu -o app\n");
    const Ran ran = box.culab({"run", name});
    CHECK(ran.code == 2);
    CHECK_CONTAINS(ran.text, "culab run ./app");
    CHECK_CONTAINS(ran.text, "culab run main.cu --source");
  }
}
