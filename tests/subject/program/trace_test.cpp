// The reader of a program's events, on scripted ones.

#include <algorithm>
#include <random>

#include "subject/program/event_script.hpp"
#include "trace/cupti.hpp"

using namespace culab;
using namespace culab::test;
using event::Action;

TEST_CASE("each moment of a run counts once") {
  EventScript script;
  script.call(Action::launch, 0, 100);  // The first loads its code.
  script.call(Action::launch, 100, 110);
  script.call(Action::wait, 110, 500);
  script.run_kernel(1, 105, 300);
  script.run_kernel(2, 300, 450);
  const ProgramTrace trace = script.reader.finish(EventScript::at(1000), "");
  CHECK(near(trace.shares.start_up, 100));
  CHECK(near(trace.shares.launching, 5));
  CHECK(near(trace.shares.kernels, 345));
  CHECK(near(trace.shares.other_calls, 50));
  CHECK(near(trace.shares.host, 500));
  CHECK(trace.unfinished.empty());
}

TEST_CASE("totals stay exact while the timeline stays small") {
  std::mt19937 random(1);
  EventScript script;
  std::uint64_t now = 0, busy = 0;
  constexpr std::size_t launches = 40'000;
  for (std::size_t i = 0; i < launches; ++i) {
    const std::uint64_t length = i == 777 ? 50'000 : 1 + random() % 20;
    const bool told_early = random() % 10 == 0;
    if (told_early) script.run_kernel(script.order + 1, now + 2, now + 2 + length);
    script.call(Action::launch, now, now + 2);
    if (!told_early) script.run_kernel(script.order, now + 2, now + 2 + length);
    busy += length;
    now += 3 + length;
  }
  const ProgramTrace trace = script.reader.finish(EventScript::at(now), "");
  CHECK(trace.kernels.at(0).launches == launches);
  CHECK(near(trace.kernel_seconds, static_cast<double>(busy)));
  CHECK(near(trace.shares.kernels, static_cast<double>(busy)));
  CHECK(near(trace.shares.total(), static_cast<double>(now)));

  const auto& spans = trace.timeline.spans;
  CHECK(spans.size() <= 200);
  std::size_t count = 0;
  for (const TimelineSpan& span : spans) count += span.count;
  CHECK(count == 2 * launches);
  CHECK(std::ranges::any_of(spans, [](const TimelineSpan& span) {
    return span.count == 1 && near(span.end - span.start, 50'000);
  }));
}

TEST_CASE("a timer is late by the work that nothing waited for") {
  const auto timers = [](bool waits, const char* output) {
    EventScript script;
    script.call(Action::launch, 0, 10);
    script.read_clock(7, 1000);
    script.call(Action::launch, 1000, 1010);
    if (waits) script.call(Action::blocking_copy, 1010, 1020);
    script.read_clock(8, 1025);
    script.run_kernel(2, 1012, 3025);
    return script.reader.finish(EventScript::at(4000), output).timers;
  };
  CHECK(near(timers(false, "0.025 ms").at(0).late_seconds, 2000));
  CHECK(timers(false, "25 us").at(0).unfinished == "fill");
  CHECK(timers(true, "0.025 ms").at(0).late_seconds == 0);
  CHECK(timers(false, "loss 0.7").empty());
}

TEST_CASE("a wait for something else does not excuse a timer that its only kernel outlasts") {
  const auto lateness = [](int launches, const std::vector<std::uint64_t>& kernel_lengths) {
    EventScript script;
    std::uint64_t start = 0;
    for (const std::uint64_t length : kernel_lengths) {
      start += 5000;
      script.read_clock(7, start);
      for (int i = 0; i < launches; ++i) script.call(Action::launch, start + i, start + i + 1);
      script.call(Action::wait, start + 10, start + 20);
      script.read_clock(8, start + 25);
      script.run_kernel(script.order - 1, start + 25, start + 25 + length);
    }
    return script.reader.finish(EventScript::at(20'000), "25 us").timers.at(0).late_seconds;
  };
  CHECK(near(lateness(1, {2000, 1000}), 3000));
  CHECK(lateness(1, {10}) == 0);        // The clocks are out of step.
  CHECK(lateness(1, {2000, 10}) == 0);  // A pipeline.
  CHECK(lateness(2, {2000}) == 0);      // It waited for the other kernel.
}

TEST_CASE("nor does the time that the tracer took before the launch") {
  EventScript script;
  script.read_clock(7, 1000);
  script.call(Action::launch, 1400, 1410);
  script.call(Action::wait, 1410, 1420);
  script.read_clock(8, 1425);
  script.run_kernel(1, 1425, 1875);
  CHECK(near(script.reader.finish(EventScript::at(2000), "425 us").timers.at(0).late_seconds, 450));
}

TEST_CASE("a launch that is only captured does not count") {
  EventScript script;
  script.call(Action::begin_capture, 0, 1);
  script.call(Action::launch, 1, 2);
  script.call(Action::end_capture, 2, 3);
  const ProgramTrace trace = script.reader.finish(EventScript::at(10), "");
  CHECK(trace.launches == 0);
  CHECK(trace.unfinished.empty());
}

TEST_CASE("a copy from one GPU to another is recorded as a copy") {
  CUpti_ActivityMemcpyPtoP4 copy{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2};
  copy.bytes = 4096;
  copy.start = EventScript::at(10);
  copy.end = EventScript::at(30);
  copy.correlationId = 1;
  REQUIRE(std::ranges::count(kinds_of_gpu_work, copy.kind) == 1);

  EventScript script;
  script.call(Action::copy, 0, 5);
  script.reader.add({1, event::GpuWork{convert(reinterpret_cast<const CUpti_Activity&>(copy))}});
  const CopySite site = script.reader.finish(EventScript::at(100), "").copies.at(0);
  CHECK(site.direction == Direction::on_gpu);
  CHECK(site.bytes == 4096);
  CHECK(near(site.seconds, 20));
}
