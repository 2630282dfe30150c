// Programs of several sources, and the remedies for those that do not compile.

#include <cuda_runtime_api.h>

#include "base/parallel.hpp"
#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("sources: they compile side by side, on no more than the cores") {
  if (os::core_count() < 2) skip_for_want_of("two cores");
  Sandbox box;
  // Each compilation notes how many are under way, and lasts until some two have met.
  box.write_program("cuda/bin/nvcc", R"(
    case "$*" in
      --list-gpu-arch) echo compute_50; exit ;;
      *--dryrun* | *empty.a*) exit 1 ;;
      *" -c -o "*)
        touch busy/$$
        for try in $(seq 100); do
          count=$(ls busy | wc -l); echo $count >> counts
          [ $count -gt 1 ] && touch met
          [ -e met ] && break
          sleep 0.1
        done
        sleep 0.1; rm busy/$$; exit ;;
    esac
    for last; do :; done; echo built > "$last")");
  box.environment.push_back("CUDA_HOME=" + (box / "cuda").string());
  create_directory(box / "busy");
  for (const char* name : {"main.c", "a.c", "b.c"}) box.write(name, "");
  box.write("one.yaml", "experiments: [{program: main.c, build: {sources: [a.c, b.c]}}]");
  CHECK_CONTAINS(box.culab({"check", "one.yaml"}).text, "Valid");
  CHECK(exists(box / "met"));

  box.write("many.yaml",
            "experiments: [{program: main.c, params: {N: [1, 2, 3]}, build: {sources: [a.c, b.c], "
            "defines: [N]}}]");
  CHECK_CONTAINS(box.culab({"check", "many.yaml"}).text, "Valid");
  for (const std::string& count : split(box.read("counts"), '\n'))
    CHECK(std::stoul(count) <= os::core_count());
}

TEST_CASE("sources: an edit to any is seen, a failure names its file, and C++20 is tried") {
  const Sandbox box;
  box.write(
      "main.cpp",
      "#include <cstdio>\nint size();\nint main() { std::printf(\"size %d\\n\", size()); }\n");
  const auto run_with = [&](const std::string& source) {
    box.write("size.cpp", source);
    return box.culab({"run", "main.cpp", "--source", "size.cpp", "--once"}).text;
  };
  CHECK_CONTAINS(run_with("int size() { return 1; }\n"), "size 1");
  CHECK_FALSE(contains(run_with("int size() { return 1; }\n"), "Compiling"));
  CHECK_CONTAINS(run_with("consteval int two() { return 2; }\nint size() { return two(); }\n"),
                 "size 2");
  CHECK_CONTAINS(run_with("int size() { return three; }\n"), "size.cpp does not compile");
}

TEST_CASE("sources: each is compiled for OpenMP") {
  const Sandbox box;
  box.write("main.cpp", "namespace {\nint version = _OPENMP;\n}\nint main() {}\n");
  box.write("loop.cpp", "#include <omp.h>\nint version = _OPENMP;\n");
  CHECK_CONTAINS(box.culab({"check", "main.cpp", "--source", "loop.cpp"}).text, "Valid");
}

TEST_CASE("sources: a device function in another one needs -rdc, and says so") {
  const Sandbox box;
  box.write(
      "main.cu",
      "__device__ int one();\n__global__ void fill(int* out) { *out = one(); }\nint main() {}\n");
  box.write("one.cu", "__device__ int one() { return 1; }\n");
  CHECK_CONTAINS(box.culab({"check", "main.cu", "--source", "one.cu"}).text, "[-rdc=true]");
  box.write("config.yaml",
            "experiments: [{program: main.cu, build: {sources: [one.cu], flags: [-rdc=true]}}]");
  CHECK_CONTAINS(box.culab({"check", "config.yaml"}).text, "Valid");
}

TEST_CASE("sources: one that is missing, or a missing header, names its flag") {
  const Sandbox box;
  box.write("calls.c", "int solve(void);\nint main(void) { return solve(); }\n");
  CHECK_CONTAINS(box.culab({"run", "calls.c"}).text, "Add the file that defines it with --source");
  box.write("includes.c", "#include \"solver.h\"\nint main(void) {}\n");
  CHECK_CONTAINS(box.culab({"run", "includes.c"}).text,
                 "The header solver.h was not found. Give its folder with -I");
}

TEST_CASE("sources: what CUDA 13 removed is named with its replacement") {
  if (CUDART_VERSION < 13000) skip_for_want_of("CUDA 13");
  const Sandbox box;
  for (const char* name : {"old.cu", "old.cpp"}) {
    box.write(name, R"(#include <cuda_runtime.h>
int main() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  cudaThreadSynchronize();
  return card.memoryClockRate;
}
)");
    const std::string told = box.culab({"run", name}).text;
    CHECK_CONTAINS(told, "-DcudaThreadSynchronize=cudaDeviceSynchronize");
    CHECK_CONTAINS(told, "cudaDevAttrMemoryClockRate");
    CHECK_FALSE(contains(told, "cudaDevAttrClockRate"));
  }
  CHECK(explain_removed_names(
            "a.cu(3): error: class \"Card\" has no member \"clockRate\"\n  cudaThreadExit();")
            .empty());
}
