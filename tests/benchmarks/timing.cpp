// The parts of culab-benchmark that measure how true and repeatable the times are.

#include <fmt/format.h>
#include <span>

#include "analyse/compare.hpp"
#include "benchmarks/parts.hpp"
#include "support/samples.hpp"

namespace culab::test {
namespace {

void print_spread(std::span<const Run> runs) {
  for (std::size_t i = 0; i < runs[0].results.size(); ++i) {
    std::vector<double> times;
    for (const Run& run : runs) times.push_back(seconds_of(run.results[i]) * 1e6);
    const auto [least, most] = std::ranges::minmax(times);
    fmt::print("{} doubles in {} processes: {:.3f} to {:.3f} µs, a spread of {:.2f}%\n",
               format_value(runs[0].results[i].params[0].value), runs.size(), least, most,
               100 * (most / least - 1));
  }
}

/// The slowdown is real work: the same kernel on 5% more elements, filed under the old size.
void planted_slowdowns(const Sandbox& box, std::span<const Run> unchanged) {
  std::size_t caught = 0, pairs = 0;
  for (const Run& before : unchanged) {
    must(box.run(experiment("fill", "variants: many_threads, params: {elements: [1.05e7, 1.05e8]}"),
                 {"--quick"}));
    Run after = box.results();
    for (std::size_t i = 0; i < 2; ++i, ++pairs)
      after.results[i].params = before.results[3 + i].params;
    caught += compare(before, after, 0.02).count(Change::slower);
  }
  fmt::print("a planted 5% slowdown: caught in {} of {} pairs of cases, from {} pairs of runs\n",
             caught, pairs, unchanged.size());
}

}  // namespace

void spin() {
  const Sandbox box;
  must(box.run(
      experiment("awkward", "variants: spins, params: {n: 1, duration: [10us, 100us, 10ms]}")));
  for (const Result& result : box.results().results) {
    const double truth = std::get<double>(find_named(result.params, "duration")->value);
    fmt::print("a kernel that spins for {:g} µs reads {:.3f} µs\n", truth * 1e6,
               seconds_of(result) * 1e6);
  }
}

void cold() {
  const Sandbox box;
  const auto run = [&](const std::string& keys) {
    must(box.run(experiment("reads", keys)));
    return box.results().results;
  };
  const std::string sizes = "params: {size: {from: 4MiB, to: 256MiB, times: 2}}, ";
  const auto flushed = run(sizes + "variants: plain");
  const auto rotating = run(sizes + "variants: rotating, measure: {cache: warm}");
  for (std::size_t i = 0; i < flushed.size(); ++i) {
    fmt::print("reading {}: {:.2f} µs cold, {:.2f} µs rotating over 1 GiB, a ratio of {:.3f}\n",
               format_value(flushed[i].params[0].value, Unit::bytes), 1e6 * seconds_of(flushed[i]),
               1e6 * seconds_of(rotating[i]), seconds_of(flushed[i]) / seconds_of(rotating[i]));
  }
  const auto together = run("variants: [plain, persisting]");
  fmt::print("reading 16 MiB cold: {:.2f} µs with a persisting window, {:.2f} µs beside that\n",
             1e6 * seconds_of(together[1]), 1e6 * seconds_of(together[0]));
}

void reference() {
  const Sandbox box;
  const auto run = [&](int size) {
    const std::string params = fmt::format("{{reference: function, timed: false, size: {}}}", size);
    return must(box.run(experiment("references", "variants: gpu, params: " + params), {"--quick"}))
        .seconds;
  };
  const double tiny = median({run(32), run(32), run(32)});
  fmt::print("checking a 4096-square product: {:.2f} s more than the {:.2f} s of a tiny one\n",
             median({run(4096), run(4096), run(4096)}) - tiny, tiny);
}

void repeatability() {
  const Sandbox box;
  std::vector<Run> runs;
  std::vector<double> seconds;
  while (runs.size() <= 100) {
    seconds.push_back(
        must(
            box.run(os::read_file(source_folder / "tests/benchmarks/five_sizes.yaml"), {"--quick"}))
            .seconds);
    runs.push_back(box.results());
  }
  std::ranges::sort(seconds);
  fmt::print("five sizes on the {}, whole process: median {:.3f} s, from {:.3f} to {:.3f}\n",
             runs[0].machine.gpu, seconds[50], seconds[0], seconds[100]);
  print_spread(std::span(runs).first(10));

  int alarms = 0;
  for (std::size_t i = 1; i < runs.size(); ++i)
    alarms += compare(runs[i - 1], runs[i], 0.02).regressed() ? 1 : 0;
  fmt::print("unchanged code: {} false alarms in 100 pairs of runs of five cases\n", alarms);
  planted_slowdowns(box, std::span(runs).last(40));
}

}  // namespace culab::test
