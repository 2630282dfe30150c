// Kernels in files of their own: compiled by the real nvcc, for a card that need not be here.

#include "base/error.hpp"
#include "build/catalog.hpp"
#include "build/kernel_builder.hpp"
#include "build/kernel_sources.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

constexpr int turing = 75;

Params with_items(std::int64_t items) {
  return {{"ITEMS", items}, {"staged", true}};
}

/// A plugin whose one kernel is in k.cuh of the sandbox, which also gets the cache.
Plugin plugin_in(const Sandbox& box, const KernelFile& kernel) {
  ::setenv("XDG_CACHE_HOME", (box / "cache").c_str(), 1);
  Plugin plugin{.info = {.kernels = {kernel}}};
  plugin.kernels = find_kernel_sources(plugin.info, {box / ""}, {"-arch", "sm_80"}, box / "");
  return plugin;
}

}  // namespace

TEST_CASE("a kernel's parameters become template arguments and macros") {
  const Params params{
      {"B", std::int64_t{8}}, {"BM", std::int64_t{-2}}, {"T", "half"}, {"on", true}};
  const KernelInstance instance = instance_of({"", "B::gemm<T, BM, B*2, on, BMX>", {"on"}}, params);
  CHECK(instance.expression == "B::gemm<half, -2, 8*2, true, BMX>");
  CHECK(instance.macros == Params{{"on", "1"}});
}

TEST_CASE("instances share calls of nvcc, and one that does not compile costs only itself") {
  const Sandbox box;
  box.write("k.cuh", os::read_file(source_folder / "tests/fixtures/tuning/kernels.cuh"));
  const Plugin plugin = plugin_in(box, {"k.cuh", "number<ITEMS>"});
  std::vector<Params> sets;
  for (int items = 0; items < 10; ++items) sets.push_back(with_items(items));
  std::vector<BuiltKernel> built(sets.size());
  KernelBuilder().build(plugin, sets, turing,
                        [&](std::size_t i, const BuiltKernels& kernels) { built[i] = kernels[0]; });

  CHECK_CONTAINS(built[0].problem, "It does not compile: k.cuh(8): error: static assert");
  CHECK_CONTAINS(built[9].problem, "too much shared data");
  for (int items = 1; items < 9; ++items) {
    CHECK(built[items].symbol == "_Z6numberILi" + std::to_string(items) + "EEvPim");
    CHECK(exists(os::Path(built[items].file)));
  }
  const auto stamp = os::file_stamp(built[3].file);
  CHECK(KernelBuilder().build(plugin, with_items(3), turing)[0].file == built[3].file);
  CHECK(os::file_stamp(built[3].file) == stamp);
}

TEST_CASE("an edit to a kernel's header is noticed, even under a condition and during a run") {
  const Sandbox box;
  box.write("k.cuh", "#if ITEMS > 1\n #  include \"h.cuh\"\n#endif\n__global__ void k(int*) {}\n");
  box.write("h.cuh", "");
  const Plugin before = plugin_in(box, {"k.cuh", "k", {"ITEMS"}});
  CHECK(KernelBuilder().build(before, with_items(2), turing)[0].symbol == "_Z1kPi");

  box.write("h.cuh", "#define ITEMS 5\n");
  CHECK_THROWS_AS(KernelBuilder().build(before, with_items(3), turing), UsageError);
  const Plugin after = plugin_in(box, {"k.cuh", "k", {"ITEMS"}});
  CHECK_CONTAINS(KernelBuilder().build(after, with_items(2), turing)[0].problem,
                 "k.cuh defines ITEMS itself");
}

TEST_CASE("a built plugin's kernels are found beside its sources, in Kernel Tuner's style too") {
  const Sandbox box;
  ::setenv("XDG_CACHE_HOME", (box / "cache").c_str(), 1);
  const Plugin plugin = Catalog({}).find({fixture_plugins / "tunable.so"}, "/");
  Params defaults;
  for (const ParamInfo& param : plugin.info.params) defaults.push_back({param.name, param.value});
  std::vector<Params> sets;
  for (int items = 1; items <= 4; ++items) sets.push_back(with_values(defaults, with_items(items)));
  std::vector<int> deliveries(sets.size());
  KernelBuilder().build(plugin, sets, turing, [&](std::size_t i, const BuiltKernels& kernels) {
    deliveries[i] += kernels.at(1).symbol == "number" ? 1 : 100;
  });
  CHECK(deliveries == std::vector{1, 1, 1, 1});
  CHECK(KernelBuilder().build(plugin, defaults, 0).at(1).skipped);

  std::filesystem::copy(fixture_plugins / "tunable.so", box / "tunable.so");
  CHECK_CONTAINS(box.culab({"run", "./tunable.so"}).text,
                 "kernels.cuh, which is missing; put it in");
}

TEST_CASE("a header that a macro or a flag brings in is among a kernel's files") {
  const Sandbox box;
  box.write("k.cuh", "#define TILES \"tiles.h\"\n#include TILES\n");
  for (const char* header : {"tiles.h", "first.h", "second.h", "unused.h"}) box.write(header, "");
  const KernelSources sources =
      find_kernel_sources({.kernels = {{"k.cuh", "k"}}}, {box / ""},
                          {"-include", "first.h", "--pre-include=second.h"}, box / "");
  Strings names;
  for (const os::Path file : files_of(sources)) names.push_back(file.filename());
  CHECK(names == Strings{"k.cuh", "first.h", "second.h", "tiles.h"});
}

TEST_CASE("a kernel's header is found however nvcc is told of its folder") {
  const Sandbox box;
  box.write("k.cuh", "#include <tiles.h>\n");
  box.write("more/tiles.h", "");
  const auto files_with = [&](const Strings& flags) {
    return files_of(
        find_kernel_sources({.kernels = {{"k.cuh", "k"}}}, {box / ""}, flags, box / ""));
  };
  CHECK(files_with({"-I"}).size() == 1);
  for (const char* flags : {"-Imore", "-I more", "-I=more", "-Iother,more", "--include-path=more",
                            "-isystem more", "--system-include=more"})
    CHECK(files_with(split(flags, ' ')).size() == 2);
}
