// NVTX ranges, the table of calls, and calls that do something else than was meant.

#include "subject/program/event_script.hpp"

using namespace culab;
using namespace culab::test;
using event::Action;

TEST_CASE("NVTX ranges and CUDA calls are added up by name") {
  EventScript script;
  const event::TextId step = script.text("step"), copy = script.text("cudaMemcpy");
  for (const std::uint64_t start : {0, 100}) {
    script.send(event::Range{EventScript::at(start), EventScript::at(start + 50), step});
    script.call({.start = EventScript::at(start),
                 .end = EventScript::at(start + 10),
                 .function = copy,
                 .action = Action::blocking_copy});
  }
  const ProgramTrace trace = script.finish();
  CHECK((trace.ranges.at(0).name == "step" && trace.ranges[0].count == 2));
  CHECK(near(trace.ranges.at(0).seconds, 100));
  CHECK(near(trace.calls.at(0).seconds, 20));
  CHECK(has(trace.timeline.lanes, "Host, NVTX"));
}

TEST_CASE("a launch that runs while its thread captures a graph has escaped") {
  EventScript script;
  script.call({.action = Action::begin_capture});
  script.run_kernel(script.call({.action = Action::launch, .kernel = script.kernel}), 10, 20);
  script.call({.action = Action::end_capture});
  CHECK(script.finish().kernels.at(0).escaped == 1);
}

TEST_CASE("a copy within the GPU is no wait for a timer") {
  for (const bool within_gpu : {true, false}) {
    EventScript script;
    script.read_clock(1, 0);
    script.call(Action::launch, 10, 20);
    const std::uint32_t copy = script.call({.start = EventScript::at(20),
                                            .end = EventScript::at(30),
                                            .action = Action::blocking_copy,
                                            .never_waits = within_gpu});
    script.read_clock(2, 1234);
    script.run_kernel(copy, 30, 9000);
    CHECK((script.finish("It took 1.234 ms").timers.at(0).late_seconds > 0) == within_gpu);
  }
}

TEST_CASE("the starts of nested timers are no timer") {
  EventScript script;
  script.read_clock(1, 0);
  script.call(Action::allocate, 10, 200'000);
  script.read_clock(2, 300'000);
  script.call(Action::launch, 300'010, 300'020);
  script.call(Action::launch, 300'020, 300'030);
  script.call(Action::wait, 300'030, 302'460);
  script.read_clock(3, 302'468);
  script.read_clock(4, 410'000);
  const ProgramTrace trace = script.finish("Time for a step: 1.234 ms\nTime in all: 0.410 s");
  REQUIRE(trace.timers.size() == 1);
  CHECK(near(trace.timers[0].seconds, 2468));
}
