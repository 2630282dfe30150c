// Whose kernels a program launches, and what tells which check runs it needs.

#include "subject/program/event_script.hpp"

using namespace culab;
using namespace culab::test;
using event::Action;

TEST_CASE("a kernel is the user's unless an installed library launched it") {
  const auto is_own = [](const std::string& frame, const char* function) {
    EventScript script;
    script.call({.function = script.text(function),
                 .stack = script.text("L 1 /usr/lib/libcuda.so.1\n" + frame + "\nE 1 /app\n"),
                 .action = Action::launch,
                 .kernel = script.kernel});
    return script.finish().kernels.at(0).own;
  };
  CHECK(is_own("E 1 /app", "cudaLaunchKernel"));
  CHECK(is_own("L 1 /usr/src/app/libcube.so", "cudaLaunchKernel"));
  CHECK(is_own("L 1 /h/.triton/cache/A/__triton_launcher.cpython-312.so", "cuLaunchKernelEx"));
  CHECK(is_own("L 1 /v/site-packages/cupy/driver.cpython-312.so", "cuLaunchKernel"));
  CHECK_FALSE(is_own("L 1 /v/site-packages/flash.cpython-312.so", "cudaLaunchKernel"));
  CHECK_FALSE(is_own("L 1 /v/site-packages/torch/lib/libtorch_cuda.so", "cuLaunchKernel"));
  CHECK_FALSE(is_own("L 1 /opt/cuda/lib64/libcublasLt.so.13", "cuLaunchKernel"));
}

TEST_CASE("the memory of a library without lines is not the user's") {
  EventScript script;
  script.call({.stack = script.text("L 1 /opt/libsolver.so\nE 1 /app\n"),
               .action = Action::allocate,
               .address = 4096,
               .bytes = 64});
  CHECK_FALSE(script.finish().memory.at(0).own);
}

TEST_CASE("kernels are numbered in the order of their launches and a graph's keep their owners") {
  EventScript script;
  const auto own = script.text("E 1 /app\n"), library = script.text("L 1 /lib/libcublas.so\n");
  const auto gemm = script.text("gemm"), step = script.text("step"), last = script.text("last");
  script.call({.stack = own, .action = Action::launch, .kernel = script.kernel});
  script.call({.action = Action::begin_capture});
  script.call({.stack = library, .action = Action::launch, .kernel = gemm});
  script.call({.stack = own, .action = Action::launch, .kernel = step});
  script.call({.action = Action::end_capture});
  const auto graph = script.call({.stack = own, .action = Action::launch});
  script.call({.stack = own, .action = Action::launch, .kernel = last});
  for (const auto kernel : {gemm, step})
    script.send(event::GpuWork{{.order = graph, .graph = true, .shared_bytes = 4}, kernel});

  const std::vector<OwnKernel> kernels = script.finish().habits.kernels;
  REQUIRE(kernels.size() == 3);
  CHECK((kernels[0].symbol == "_Z4fillv" && kernels[0].first == 0));
  CHECK((kernels[1].symbol == "step" && kernels[1].first == 2 && kernels[1].uses_shared_memory));
  CHECK((kernels[2].symbol == "last" && kernels[2].first == 3));
}

TEST_CASE("a program's blocks are followed") {
  EventScript script;
  script.call({.action = Action::free});  // As programs do to start CUDA.
  script.call({.action = Action::allocate, .address = 4096, .bytes = 400});
  script.call({.action = Action::allocate, .address = 8192, .bytes = 800});
  const auto copy = script.call({.action = Action::blocking_copy, .address = 4096});
  script.send(event::GpuWork{{.order = copy, .copy = true, .bytes = 100, .bytes_to_gpu = 100}});
  script.call({.action = Action::free, .address = 4096});
  script.call({.action = Action::allocate, .address = 4096, .bytes = 8});
  const ProgramTrace trace = script.finish();
  CHECK(trace.copies.at(0).block_bytes == 400);
  CHECK(trace.largest_block == 800);
  CHECK(trace.habits.streams == 1);
  CHECK_FALSE(trace.habits.works_after_free);
  CHECK_FALSE(trace.habits.shares_memory);
  CHECK_FALSE(trace.habits.reads_clocks);
}
