// The shipped experiments on a real card.

#include "build/toolkit.hpp"
#include "judge/grade.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// Everything must run and be right, and every expectation hold. Only its times may be noisy.
void require_sound(const Sandbox& box, const std::string& config) {
  need_gpu();
  const Ran ran = box.run(config);
  INFO(ran.text);
  REQUIRE(ran.code == 0);
  Run run = box.results();
  for (Result& result : run.results)
    std::erase_if(result.findings,
                  [](const Finding& one) { return one.kind == FindingKind::unsteady_time; });
  for (const Experiment& experiment : run.experiments)
    CHECK(grade_of(run, experiment).reason == "");
}

std::string shipped(const std::string& name) {
  return os::read_file(source_folder / "configs" / (name + ".yaml"));
}

}  // namespace

TEST_CASE("GPU: the kernels are right at awkward sizes") {
  const Sandbox box;
  const std::string quick = "quick: true, measure: {max_time: 1us}, ";
  require_sound(
      box, experiment(
               "fill",
               quick + "params: {elements: [1, 255, 100_001], rounds: [1, 3], block: [96, 1024]}"));
  require_sound(box,
                experiment("reduce", quick + "params: {elements: [1, 3, 257, 4099, 3_000_001]}"));
  require_sound(box, experiment("bandwidth", quick + "params: {size: [8, 4104, 1MiB]}"));
  require_sound(
      box,
      experiment(
          "heap_speed",
          quick + "params: {pattern: [loop, mixed, held], threads: 1000, size: 100, heap: 64MiB}"));
}

TEST_CASE("GPU: the kernels that would outlast a watchdog are right in parts") {
  const Sandbox box;
  require_sound(box, experiment("fill",
                                "variants: one_thread, measure: {max_time: 1us}, cases: "
                                "[{elements: 17e6}, {elements: 6e6, rounds: 3}]"));
  for (const Result& result : box.results().results)
    CHECK(timing_of(result).census.value_or(Census{}).launches == 2);
  require_sound(box, experiment("heap_speed",
                                "variants: builtin, measure: {max_time: 1us}, params: {pattern: "
                                "held, threads: 10_000, short_launches: true}"));
  CHECK(timing_of(box.results().results.at(0)).census.value_or(Census{}).launches == 6);
}

TEST_CASE("GPU: fill passes 2^32 elements or is refused for lack of memory") {
  need_gpu();
  const Sandbox box;
  box.run(experiment("fill",
                     "params: {elements: [4_294_967_301, 2^40]}, variants: [many_threads, "
                     "vectorized, graph, resident, thrust], measure: {max_time: 1us}"));
  const Run run = box.results();
  for (const Result& result : run.results)
    CHECK((result.verified || contains(result.message, "Not enough GPU memory")));
  CHECK(run.results.back().status == Status::skipped);
}

TEST_CASE("GPU: the time of a pageable copy includes the host's staging") {
  const Sandbox box;
  require_sound(box,
                experiment("bandwidth",
                           "params: {size: 256KiB}, variants: [to_gpu_pinned, to_gpu_pageable], "
                           "measure: {max_time: 20ms}"));
  const Run run = box.results();
  CHECK_FALSE(timing_of(row(run, "to_gpu_pinned")).census.value_or(Census{}).pageable);
  CHECK(timing_of(row(run, "to_gpu_pageable")).census.value_or(Census{}).pageable);
  // It is that same transfer after a memcpy, which is short enough to hide behind a flush of L2.
  CHECK(seconds_of(row(run, "to_gpu_pageable")) > 1.2 * seconds_of(row(run, "to_gpu_pinned")));
}

TEST_CASE("GPU: the mistakes are caught and their fixes pass") {
  const Sandbox box;
  require_sound(box, shipped("mistakes"));
  CHECK_CONTAINS(box.read("out/report.md"), "352 elements past the end");
  CHECK_CONTAINS(box.read("out/results.json"), "out[67107840] was never written");
}

TEST_CASE("GPU: the device heap's questions get their answers") {
  const Sandbox box;
  require_sound(box, shipped("device_heap"));
  if (find_sanitizer()) CHECK_CONTAINS(box.read("out/report.md"), "A double free");
}

TEST_CASE("GPU: heap and printf limits hold under eager module loading") {
  Sandbox box;
  box.environment.emplace_back("CUDA_MODULE_LOADING=EAGER");
  require_sound(box, shipped("hello"));
  CHECK_CONTAINS(box.read("out/report.md"), "Hello from block 1, thread 3");
  CHECK_CONTAINS(box.read("out/report.md"), "overflowed silently");
  require_sound(
      box, experiment("device_heap",
                      "params: {threads: 1024, rounds: 1, n: 32, m: 64, pointer: local, free: "
                      "false, heap: 64MiB}, expect: [{metric: failed_allocations, equals: 0}]"));
}

TEST_CASE("GPU: the pool fills exactly and counts double frees") {
  require_sound(Sandbox(), experiment("pool_check", "timeout: 20s"));
}

TEST_CASE("GPU: a null from an allocator is a failure") {
  need_gpu();
  const Sandbox box;
  box.run(experiment(
      "heap_speed",
      "variants: pooled, params: {pattern: held, threads: 4096, size: 4KiB, heap: 1MiB}"));
  CHECK_CONTAINS(box.results().results.at(0).message, "gave null");
}
