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
Plugin plugin_in(const Sandbox& box, const KernelFile& kernel, const Strings& flags = {}) {
  ::setenv("XDG_CACHE_HOME", (box / "cache").c_str(), 1);
  Plugin plugin{.info = {.kernels = {kernel}}};
  plugin.kernels =
      find_kernel_sources(plugin.info, {box / ""}, concat({"-arch", "sm_80"}, flags), box / "");
  return plugin;
}

BuiltKernels build_one(const Plugin& plugin, const Params& params, int architecture) {
  BuiltKernels built;
  KernelBuilder().build(
      plugin, {params}, architecture,
      [&](std::size_t /*set*/, BuiltKernels kernels) { built = std::move(kernels); });
  return built;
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
  CHECK(build_one(plugin, with_items(3), turing)[0].file == built[3].file);
  CHECK(os::file_stamp(built[3].file) == stamp);
}

TEST_CASE("an edit to a kernel's header is noticed, even under a condition and during a run") {
  const Sandbox box;
  box.write("k.cuh", "#if ITEMS > 1\n #  include \"h.cuh\"\n#endif\n__global__ void k(int*) {}\n");
  box.write("h.cuh", "");
  Plugin before = plugin_in(box, {"k.cuh", "k", {"ITEMS"}});
  before.kernels.files.push_back(box / "h.cuh");
  before.kernels.digest = digest_of(before.kernels);
  CHECK(build_one(before, with_items(2), turing)[0].symbol == "_Z1kPi");

  box.write("h.cuh", "#define ITEMS 5\n");
  CHECK_THROWS_AS(build_one(before, with_items(3), turing), UsageError);
  const Plugin after = plugin_in(box, {"k.cuh", "k", {"ITEMS"}});
  CHECK_CONTAINS(build_one(after, with_items(2), turing)[0].problem, "k.cuh defines ITEMS itself");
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
  CHECK(build_one(plugin, defaults, 0).at(1).skipped);

  std::filesystem::copy(fixture_plugins / "tunable.so", box / "tunable.so");
  CHECK_CONTAINS(box.culab({"run", "./tunable.so"}).text,
                 "kernels.cuh, which is missing; put it in");
}

TEST_CASE("a kernel is built again when what nvcc would read for it changes") {
  const Sandbox box;
  box.write("k.cuh", R"(#define STR(x) #x
#define HEADER(x) STR(op_##x.cuh)
#include HEADER(a)
#include <factor.h>
template <int N> __global__ void k(int*) {}
)");
  box.write("op_a.cuh", "#define A 1\n");
  box.write("late/factor.h", "#define B 1\n");
  box.write("options", "-DC=1\n");
  ::setenv("CPLUS_INCLUDE_PATH", (box / "late").c_str(), 1);
  const auto number_built = [&] {
    const Plugin plugin =
        plugin_in(box, {"k.cuh", "k<A + B + C>"}, {"-Iearly", "-optf", "options"});
    return build_one(plugin, {}, turing)[0].symbol.substr(7, 1);
  };
  CHECK(number_built() == "3");
  box.write("op_a.cuh", "#define A 2\n");
  CHECK(number_built() == "4");
  box.write("late/factor.h", "#define B 2\n");
  CHECK(number_built() == "5");
  box.write("early/factor.h", "#define B 3\n");
  CHECK(number_built() == "6");
  box.write("options", "-DC=2\n");
  CHECK(number_built() == "7");
  ::unsetenv("CPLUS_INCLUDE_PATH");
}

TEST_CASE(
    "a header that only some values of a macro include, or look for, rebuilds their kernels") {
  const Sandbox box;
  box.write("k.cuh", "#include \"choice.cuh\"\n__global__ void NAME(int*) {}\n");
  const auto symbols = [&] {
    Strings found(2);
    KernelBuilder().build(
        plugin_in(box, {"k.cuh", "NAME", {"ITEMS"}}), {with_items(1), with_items(2)}, turing,
        [&](std::size_t i, const BuiltKernels& kernels) { found[i] = kernels[0].symbol; });
    return found;
  };
  const auto choose_wide_if = [&](const std::string& condition, const std::string& then) {
    box.write("choice.cuh", "#if " + condition + "\n" + then + "\n#else\n#define NAME a\n#endif\n");
  };
  choose_wide_if("ITEMS == 2", "#include \"wide.cuh\"");
  box.write("wide.cuh", "#define NAME b\n");
  CHECK(symbols() == Strings{"_Z1aPi", "_Z1bPi"});
  box.write("wide.cuh", "#define NAME c\n");
  CHECK(symbols() == Strings{"_Z1aPi", "_Z1cPi"});

  choose_wide_if("ITEMS == 2 && __has_include(\"fast.cuh\")", "#define NAME d");
  CHECK(symbols() == Strings{"_Z1aPi", "_Z1aPi"});
  box.write("fast.cuh", "");
  CHECK(symbols() == Strings{"_Z1aPi", "_Z1dPi"});
}

TEST_CASE("one question to the compiler vouches for all cached instances that read the same") {
  const Sandbox box;
  box.write("k.cuh", "__global__ void k(int* out) { *out = ITEMS; }\n");
  box.write_program("gcc", "echo >>" + shell_word((box / "calls").string()) + "; exec gcc \"$@\"");
  const Plugin plugin = plugin_in(box, {"k.cuh", "k", {"ITEMS"}}, {"-ccbin", box / "gcc"});
  const auto calls_to_build = [&] {
    box.write("calls", "");
    KernelBuilder().build(plugin, {with_items(1), with_items(2), with_items(3)}, turing,
                          [](std::size_t, const BuiltKernels&) {});
    return box.read("calls").size();
  };
  const std::size_t at_first = calls_to_build();
  CHECK(calls_to_build() * 9 <= at_first);
}

TEST_CASE("the headers of every tuned value count for resuming, and are copied with the sources") {
  const Sandbox box;
  box.write("tuned.cu", R"(#include <culab/plugin.cuh>
constexpr culab::Int wide{"WIDE", "", {.value = 0}}, fast{"FAST", "", {.value = 0}};
constexpr culab::Kernel k{"k.cuh", "k", "WIDE, FAST"};
constexpr culab::Variant host{"host", "", culab::on_host};
void run(culab::Case& c) { c.measure(host([&] { c[wide], c[fast]; })); }
CULAB_EXPERIMENT("tuned", "", run, wide, fast, k, host)
)");
  box.write("k.cuh",
            "#if WIDE == 2 && FAST\n#include \"both.cuh\"\n#endif\n__global__ void k(int*) {}\n");
  box.write("both.cuh", "");
  box.write("unused.cuh", "");
  const Ran ran = box.run(
      experiment("tuned.cu",
                 "measure: {max_time: 10ms}, tune: {over: {WIDE: [0, 1, 2], FAST: [0, 1]}}"),
      {"--with-source"});
  INFO(ran.text);
  CHECK(exists(box / "out/sources/both.cuh"));
  CHECK_FALSE(exists(box / "out/sources/unused.cuh"));
  const Strings resume{"run", "config.yaml", "--out", "out", "--resume"};
  CHECK_FALSE(contains(box.culab(resume).text, "has changed"));
  box.write("both.cuh", "#define EDITED\n");
  CHECK_CONTAINS(box.culab(resume).text, "the plugin 'tuned' has changed");
}
