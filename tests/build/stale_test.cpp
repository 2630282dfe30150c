// A program is built again whenever the compiler would read something else, and only then.

#include "base/system.hpp"
#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// A program that prints VALUE.
void write_source(const Sandbox& box, const std::string& start) {
  box.write("p.cpp",
            "#include <cstdio>\n" + start + "\nint main() { std::printf(\"value %d\", VALUE); }\n");
}

std::string config_with(const std::string& build) {
  return "experiments: [{program: p.cpp, metrics: {value: 'value {}'}, build: {" + build + "}}]";
}

double value_with(const Sandbox& box, const std::string& build) {
  const Ran ran = box.run(config_with(build));
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  return box.results().results.at(0).metrics.at("value");
}

bool compiles(const Sandbox& box, const std::string& target) {
  const Ran ran = box.culab({"check", target});
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  return contains(ran.text, "Compiling");
}

void make_library(const Sandbox& box, const std::string& folder, int value) {
  box.write(folder + "/value.cpp", "int value() { return " + std::to_string(value) + "; }\n");
  REQUIRE(box.execute({"sh", "-c", "cd $0 && g++ -c value.cpp && ar rc libvalue.a value.o", folder})
              .code == 0);
}

}  // namespace

TEST_CASE("stale code: a header is added earlier on the search path") {
  const Sandbox box;
  write_source(box, "#include \"value.h\"");
  box.write("late/value.h", "#define VALUE 1\n");
  CHECK(value_with(box, "flags: [-Iearly, -Ilate]") == 1);
  CHECK_FALSE(compiles(box, "config.yaml"));
  box.write("early/value.h", "#define VALUE 2\n");
  CHECK(value_with(box, "flags: [-Iearly, -Ilate]") == 2);
}

TEST_CASE("stale code: a linked include folder is pointed elsewhere") {
  const Sandbox box;
  write_source(box, "#include <value.h>");
  box.write("v1/value.h", "#define VALUE 1\n");
  box.write("v2/value.h", "#define VALUE 2\n");
  create_directory_symlink("v1", box / "current");
  CHECK(value_with(box, "flags: [-Icurrent]") == 1);
  remove(box / "current");
  create_directory_symlink("v2", box / "current");
  CHECK(value_with(box, "flags: [-Icurrent]") == 2);
}

TEST_CASE("stale code: a __has_include turns true") {
  const Sandbox box;
  write_source(box, "#if __has_include(\"fast.h\")\nint VALUE = 2;\n#else\nint VALUE = 1;\n#endif");
  CHECK(value_with(box, "flags: [-O1]") == 1);
  box.write("fast.h", "");
  CHECK(value_with(box, "flags: [-O1]") == 2);
}

TEST_CASE("stale code: an options file is edited") {
  for (const std::string flags :
       {"-optf, options", "--options-file=options", "-Xcompiler=@outer"}) {
    const Sandbox box;
    write_source(box, "");
    box.write("outer", "@options\n");
    for (const int value : {1, 2}) {
      box.write("options", "-DVALUE=" + std::to_string(value) + "\n");
      CHECK(value_with(box, "flags: [" + flags + "]") == value);
    }
  }
}

TEST_CASE("stale code: an options file changes what the preprocessor never sees") {
  Sandbox box;
  write_source(box, "#define VALUE ((int)sizeof(Pair))\nstruct Pair { char a; int b; };");
  box.environment.emplace_back("NVCC_APPEND_FLAGS=-Xcompiler @options");
  box.write("options", "-Wall\n");
  CHECK(value_with(box, "flags: [-O1]") == 8);
  box.write("options", "-fpack-struct\n");
  CHECK(value_with(box, "flags: [-O1]") == 5);
}

TEST_CASE("stale code: a library is added earlier on -L") {
  const Sandbox box;
  write_source(box, "int value();\n#define VALUE value()");
  make_library(box, "late", 1);
  CHECK(value_with(box, "flags: [-Learly, -Llate], libraries: [value]") == 1);
  CHECK_FALSE(compiles(box, "config.yaml"));
  make_library(box, "early", 2);
  CHECK(value_with(box, "flags: [-Learly, -Llate], libraries: [value]") == 2);
  make_library(box, "early", 3);
  CHECK(value_with(box, "flags: [-Learly, -Llate], libraries: [value]") == 3);
}

TEST_CASE("stale code: a header appears for the host's pass alone, or for the device's") {
  const Sandbox box;
  box.write("p.cu",
            "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n#else\n#include \"host.h\"\n#endif\n"
            "int main() {}\n");
  for (const char* header : {"late/device.h", "late/host.h"}) box.write(header, "");
  box.write("config.yaml", "experiments: [{program: p.cu, build: {flags: [-Ilate]}}]");
  CHECK(compiles(box, "config.yaml"));
  CHECK_FALSE(compiles(box, "config.yaml"));
  for (const char* header : {"device.h", "host.h"}) {
    box.write(header, "int unused();\n");
    CHECK(compiles(box, "config.yaml"));
  }
}

TEST_CASE("a program is compiled once, even if it needs C++20, the time or __COUNTER__") {
  const Sandbox box;
  write_source(box,
               "#if __COUNTER__ == 0\n#define VALUE 1\n#endif\n"
               "template <class T> concept Any = true;");
  CHECK(value_with(box, "flags: [-O1]") == 1);
  CHECK_FALSE(compiles(box, "config.yaml"));

  write_source(box, "const char* built = __TIME__;\n#define VALUE int(__cplusplus / 100)");
  CHECK(value_with(box, "flags: [-O1]") == 2017);
  box.execute({"sleep", "1"});
  CHECK_FALSE(compiles(box, "config.yaml"));
}

TEST_CASE("shards of two versions of a script or an executable are not merged") {
  const Sandbox box;
  const auto merge_after = [&](const std::string& program, const std::function<void()>& edit) {
    box.write("c.yaml", "experiments: [{" + program + ", params: {n: [1, 2]}}]");
    REQUIRE(box.culab({"run", "c.yaml", "--shard", "1/2", "--out", "1", "--force"}).code == 0);
    edit();
    REQUIRE(box.culab({"run", "c.yaml", "--shard", "2/2", "--out", "2", "--force"}).code == 0);
    return box.culab({"merge", "1", "2", "--out", "all", "--force"});
  };
  const auto check_refused = [](const Ran& merge) {
    CHECK(merge.code == 2);
    CHECK_CONTAINS(merge.text, "another version of the program");
  };
  box.write_program("job", "echo 1");
  CHECK(merge_after("program: job, args: ['{n}']", [] {}).code == 0);
  check_refused(merge_after("program: job, args: ['{n}']", [&] { box.write_program("job", ":"); }));

  box.write("job.sh", "echo 1");
  check_refused(
      merge_after("program: sh, args: [job.sh, '{n}']", [&] { box.write("job.sh", ":"); }));

  const auto install = [&](const char* name) {
    remove(box / "app");
    copy_file(os::find_program(name).value(), box / "app");
  };
  install("true");
  check_refused(merge_after("program: app, args: ['{n}']", [&] { install("echo"); }));

  need_program("python3");
  box.write("train.py", "print(1)\n");
  check_refused(merge_after("program: train.py, args: ['{n}']",
                            [&] { box.write("train.py", "print(2)\n"); }));
}

TEST_CASE("headers of the toolkit, the system and the SDK are not the user's own") {
  need_program("nvcc");
  const os::Path toolkit = canonical(find_cuda_tool("nvcc").value()).parent_path().parent_path();
  CHECK(is_foreign_file(toolkit / "include/cuda_runtime.h"));
  CHECK(is_foreign_file(source_folder / "core/sdk/culab/plugin.cuh"));
  for (const char* file :
       {"/usr/include/stdio.h", "/usr/lib/gcc/x86_64-linux-gnu/12/include/stddef.h",
        "/opt/conda/x86_64-conda-linux-gnu/sysroot/usr/include/stdio.h",
        "/opt/gcc/include/c++/13/vector", "/opt/cuda/targets/x86_64-linux/include/cuda.h"})
    CHECK(is_foreign_file(file));
  for (const char* file : {"/usr/src/app/solver.cuh", "/home/ada/app/include/solver.cuh"})
    CHECK_FALSE(is_foreign_file(file));
}
