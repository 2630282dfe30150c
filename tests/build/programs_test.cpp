// What is learnt, and said, while a program is built.

#include <sched.h>

#include "build/compile.hpp"
#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const std::string tiny_program = "__global__ void k(int* out) { *out = 1; }\nint main() {}\n";

bool is_debug_build(const Sandbox& box, const std::string& keys) {
  box.run("experiments: [{" + keys + "}]");
  return box.results().experiments.at(0).subject.build.debug;
}

}  // namespace

TEST_CASE("a program is a debug build however -G reached nvcc") {
  Sandbox box;
  box.write("p.cu", tiny_program);
  box.write("options", "-g\n");
  CHECK_FALSE(is_debug_build(box, "program: p.cu, build: {flags: [-optf, options]}"));
  box.write("options", "--device-debug\n");
  CHECK(is_debug_build(box, "program: p.cu, build: {flags: [-optf, options]}"));
  CHECK(is_debug_build(box, "program: p.cu, build: {flags: [-G]}"));
  box.environment.emplace_back("NVCC_APPEND_FLAGS=-G");
  CHECK(is_debug_build(box, "program: p.cu"));
}

TEST_CASE("an executable that the user built with -G is a debug build, and one with lines is not") {
  const Sandbox box;
  box.write("p.cu", tiny_program);
  for (const std::string flag : {"-G", "-lineinfo"}) {
    REQUIRE(box.execute({find_cuda_tool("nvcc").value(), flag, "p.cu", "-o", "app"}).code == 0);
    CHECK(is_debug_build(box, "program: app") == (flag == "-G"));
  }
}

TEST_CASE("a library that the toolkit lacks is named with its package") {
  const Sandbox box;
  box.write("p.cu", "");
  box.write_program("cuda/bin/nvcc", "echo Cuda compilation tools, release 12.9, V12.9.86");
  const auto told = [&](const std::string& printed) {
    return explain_failure(box / "p.cu", printed, box / "cuda/bin/nvcc");
  };
  const std::string no_header =
      "p.cu:1:10: fatal error: curand_kernel.h: No such file or directory";
  CHECK_CONTAINS(told(no_header), "It uses cuRAND, which this CUDA Toolkit lacks");
  CHECK_CONTAINS(told(no_header), "NVIDIA's package libcurand-dev-12-9");
  box.write("cuda/conda-meta/history", "");
  CHECK_CONTAINS(told("/usr/bin/ld: cannot find -lcufft: No such file or directory"),
                 "micromamba install --prefix " + (box / "cuda").string() +
                     " --override-channels --channel conda-forge cuda-version=12.9 libcufft-dev");
  CHECK_FALSE(contains(told("p.cu:1:10: fatal error: mine.h: No such file"), "Toolkit"));
}

TEST_CASE("a job with one CPU runs one compiler at a time") {
  need_program("taskset");
  Sandbox box;
  box.write_program("cuda/bin/nvcc", R"(
    case $1 in --list-gpu-arch) echo compute_50; exit ;; esac
    mkdir busy || touch overlapped
    sleep 0.1; rmdir busy; exit 1)");
  box.environment.push_back("CUDA_HOME=" + (box / "cuda").string());
  box.write("a.cu", "");
  box.write("b.cu", "");
  box.write("config.yaml", "experiments: [{plugin: a.cu}, {plugin: b.cu}]");
  const Ran ran = box.execute(
      {"taskset", "-c", std::to_string(::sched_getcpu()), box.program, "check", "config.yaml"});
  CHECK_CONTAINS(ran.text, "b.cu does not compile");
  CHECK_FALSE(exists(box / "overlapped"));
}
