// What can be tested of captures without a GPU: their stored form, types, sources and configs.

#include <random>

#include "base/error.hpp"
#include "capture/pointers.hpp"
#include "capture/symbols.hpp"
#include "subject/capture/folder.hpp"
#include "subject/capture/sources.hpp"
#include "subject/capture/types.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string bytes_of(const std::vector<std::uint64_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]};
}

Strings types_in(const capture::Launch& launch) {
  Strings types;
  for (const capture::Block& block : launch.blocks) types.push_back(block.name + " " + block.type);
  return types;
}

/// A capture of captures/struct_of_pointers.cu, in format 1.
void copy_stored_capture(const Sandbox& box) {
  std::filesystem::copy(source_folder / "tests/fixtures/captures/format1", box / "hot",
                        std::filesystem::copy_options::recursive);
}

}  // namespace

TEST_CASE("a kernel is known by its name, with or without namespaces and template arguments") {
  const std::string symbol = "_ZN3ops5scaleIfEEvPT_4Size";
  for (const char* name : {"scale", "ops::scale", "scale<float>", "_ZN3ops5scaleIfEEvPT_4Size"})
    CHECK(capture::is_named(symbol, name));
  for (const char* name : {"scal", "cale", "Size", "float", "scale<int>"})
    CHECK_FALSE(capture::is_named(symbol, name));
}

TEST_CASE("pointers move with their blocks, and other words stay") {
  const std::vector<capture::Block> blocks{{0x7f0000001000, 0x100}, {0x7f0000002000, 0x100}};
  std::string bytes = bytes_of({0x7f0000001008, 0x7f0000001800, 42, 0x7f0000002100});
  capture::relocate(bytes, blocks, std::vector<std::uint64_t>{0x5000, 0x9000});
  CHECK(bytes == bytes_of({0x5008, 0x7f0000001800, 42, 0x9100}));
}

TEST_CASE("the types of buffers come from the debug information, or else from the signature") {
  need_program("g++");
  const Sandbox box;
  box.write("a.cpp",
            "struct Pair { float x, y; }; struct Mixed { float x; int n; };\n"
            "struct Args { int count; Pair* pairs; Mixed* mixed; };\n"
            "void k(Args args, const double* in, void* any) {} int main() {}");
  for (const auto& [flag, types] :
       {std::pair("-g",
                  Strings{"args.pairs float32", "args.mixed bytes", "in float64", "any bytes"}),
        {"-g0", Strings{"argument1 bytes", "argument1_2 bytes", "argument2 float64",
                        "argument3 bytes"}}}) {
    REQUIRE(box.execute({"g++", flag, "a.cpp"}).code == 0);
    capture::Launch launch{
        .symbol = "_Z1k4ArgsPKdPv",
        .arguments = {bytes_of({5, 0x1000, 0x2000}), bytes_of({0x3000}), bytes_of({0x4000})},
        .blocks = {{0x1000, 64}, {0x2000, 64}, {0x3000, 64}, {0x4000, 64}}};
    describe_blocks(launch, box / "", box / "a.out");
    CHECK(types_in(launch) == types);
  }
}

TEST_CASE("a block that is reached as two types is compared as bytes") {
  capture::Launch launch{.symbol = "_Z1kPfPi",
                         .arguments = {bytes_of({0x1000}), bytes_of({0x1020})},
                         .blocks = {{0x1000, 64}}};
  describe_blocks(launch, "/", "/bin/true");
  CHECK(launch.blocks[0].type == "bytes");
}

TEST_CASE("a kernel's source is found through compile_commands.json, and copied with its headers") {
  const Sandbox box;
  box.write("src/other.cu", "__global__ void other() {}");
  box.write("src/solver.cu",
            "#include \"lib/kernel.cuh\"\nvoid solve() { scale<SIZE><<<1, 1>>>(nullptr); }");
  box.write("include/lib/kernel.cuh",
            "template <int n> __global__ void scale(float* x) { *x *= n; }");
  box.write("build/includes.rsp", "-I\"../include\" -isystem /usr/local/include");
  box.write("build/app", "");
  const auto entry = [&](const std::string& name) {
    return R"({"directory": ")" + (box / "build").string() + R"(", "file": "../src/)" + name +
           R"(", "command": "nvcc -D SIZE=3 --options-file includes.rsp -std=c++17 -MD -x cu -c a.cu -o a.o"})";
  };
  box.write("build/compile_commands.json",
            "[" + entry("other.cu") + "," + entry("solver.cu") + "]");
  ::setenv("XDG_CACHE_HOME", (box / "cache").c_str(), 1);
  const CopiedSource copied = copy_source_of(
      "_Z5scaleILi3EEvPf", 80, find_compile_commands(box / "build/app"), box / "copy");
  ::unsetenv("XDG_CACHE_HOME");
  CHECK(copied.problem == "");
  CHECK(copied.file == "src/solver.cu");
  CHECK(copied.to_edit == "include/lib/kernel.cuh");
  CHECK(copied.flags == Strings{"-DSIZE=3", "-Iinclude", "-std=c++17"});
  CHECK(box.read("copy/include/lib/kernel.cuh") == box.read("include/lib/kernel.cuh"));
}

TEST_CASE("a capture of format 1 opens whole, and its folder is an experiment") {
  const Sandbox box;
  copy_stored_capture(box);
  const capture::Launch launch = open_capture(box / "hot/capture").launch;
  CHECK(capture::format_launch(launch) == box.read("hot/capture/launch.txt"));
  CHECK(launch.blocks.size() == 3);
  CHECK_CONTAINS(box.culab({"check", "hot"}).text, "captured and edited");
}

TEST_CASE("a capture with any byte changed, or a file missing, is refused") {
  const Sandbox box;
  copy_stored_capture(box);
  std::mt19937 random(5);
  for (const char* name :
       {"launch.txt", "kernel.cubin", "memory-1.bin", "source/struct_of_pointers.cu"}) {
    const os::Path file = os::Path("hot/capture") / name;
    const std::string sound = box.read(file);
    for (int round = 0; round < 20; ++round) {
      std::string damaged = sound;
      damaged[random() % damaged.size()] ^= static_cast<char>(1 + random() % 255);
      box.write(file, damaged);
      CHECK_THROWS_AS(open_capture(box / "hot/capture"), UsageError);
    }
    remove(box / file);
    CHECK_CONTAINS(box.culab({"check", "hot"}).text, "cannot be used");
    box.write(file, sound);
  }
  box.write("hot/capture/launch.txt", "culab-capture 2\n");
  CHECK_CONTAINS(box.culab({"check", "hot"}).text, "needs a newer version of culab");
}

TEST_CASE("mistakes in a capture's config name their line and remedy") {
  const Sandbox box;
  copy_stored_capture(box);
  for (const auto& [keys, told] : {words("types: {position: float32}", "no buffer 'position'"),
                                   words("launch: {block: [THREADS]}", "THREADS"),
                                   words("params: {N: 3}", "'N' is never passed to the kernel"),
                                   words("source: gone.cu", "there is no file")}) {
    box.write("hot/config.yaml",
              "experiments:\n  - capture: capture\n    " + std::string(keys) + "\n");
    const Ran ran = box.culab({"check", "hot"});
    CHECK_CONTAINS(ran.text, "config.yaml:3");
    CHECK_CONTAINS(ran.text, told);
  }
}

TEST_CASE("culab capture replaces nothing") {
  const Sandbox box;
  box.write("hot/edit.cu", "mine");
  box.write_program("app", ":");
  CHECK_CONTAINS(box.culab({"capture", "./app", "--out", "hot"}).text, "may hold an edit");
  CHECK(box.read("hot/edit.cu") == "mine");
}
