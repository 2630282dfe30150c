// What was written against release 2 keeps working. The files in fixtures/v2 never change.

#include "sdk/frozen.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path frozen = source_folder / "tests/fixtures/v2";

void require_works(const Sandbox& box, const os::Path& config) {
  const Ran ran = box.culab({"run", config, "--with-source", "--out", "out"});
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  CHECK_CONTAINS(ran.text, "3 expectations held");
  const Run run = box.results();
  CHECK(row(run, "cpu").verified);
  CHECK(row(run, "cpu").notes == Strings{"hello 12"});
  CHECK(row(run, "cpu").tuning->trials.size() == 5);
  CHECK(row(run, "gpu").verified == has_gpu());
}

}  // namespace

// clang-format off
AT(param, text, 88); AT(variant, flags, 24); AT(buffer, lanes, 64); AT(buffer, shape, 72);
AT(kernel, size, 0); AT(kernel, file, 8); AT(kernel, expression, 16); AT(kernel, macros, 24);
AT(launch, size, 0); AT(launch, argument_count, 4); AT(launch, kernel, 8); AT(launch, grid, 16);
AT(launch, block, 28); AT(launch, shared_bytes, 40); AT(launch, stream, 48);
AT(launch, arguments, 56); AT(launch, argument_sizes, 64);
AT(array, size, 0); AT(array, element_kind, 4); AT(array, element_size, 8); AT(array, lanes, 16);
AT(array, values, 24); AT(array, count, 32); AT(array, shape, 40); AT(array, dimensions, 48);
AT(expectation, typical, 40); AT(expectation, nan, 48); AT(expectation, from, 52);
AT(expectation, source, 56); AT(expectation, variant, 64);
AT(body, arithmetic, 72); AT(host, launch, 128); AT(host, text, 136); AT(host, load, 144);
AT(plugin, source_digest, 112); AT(plugin, kernels, 120); AT(plugin, kernel_count, 128);
// clang-format on

TEST_CASE("a plugin built on release 2's headers runs its config") {
  require_works(Sandbox(), frozen / "config.yaml");
}

TEST_CASE("release 2's plugin compiles with today's headers") {
  const Sandbox box;
  for (const char* file : {"frozen2.cu", "frozen2.cuh", "data.npy"})
    box.write(file, os::read_file(frozen / file));
  std::string config = os::read_file(frozen / "config.yaml");
  box.write("c.yaml", config.insert(config.find("frozen2\n") + 7, ".cu"));
  require_works(box, "c.yaml");
}

TEST_CASE("release 2's results open whole and draw a report") {
  for (const auto& [name, part] :
       {words("programs.json", "fill.cu:7"), words("softmax.json", "**Data**"),
        words("tune.json", "**winner**")}) {
    require_opens_whole(frozen / "results" / name);
    const Sandbox box;
    REQUIRE(box.culab({"report", frozen / "results" / name, "--out", "out"}).code == 0);
    CHECK_CONTAINS(box.read("out/report.md"), part);
  }
}
