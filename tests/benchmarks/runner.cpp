// The parts of culab-benchmark that measure the runner, and need no GPU.

#include <fmt/format.h>
#include <sys/resource.h>
#include <csignal>
#include <utility>

#include "base/system.hpp"
#include "benchmarks/parts.hpp"
#include "build/toolkit.hpp"
#include "model/json.hpp"
#include "support/samples.hpp"

namespace culab::test {
namespace {

/// The most that any child has held so far, so each part goes from small to large.
double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

/// A config of cases that do next to nothing; the delay only tells them apart.
std::string idle_cases(int count) {
  return experiment("misbehave",
                    fmt::format("quick: true, variants: good, params: {{n: 1, timed: false, delay: "
                                "{{from: 1e-15s, to: {}e-15s, step: 1e-15s}}}}",
                                count));
}

}  // namespace

void limits() {
  std::string bomb = "a0: &a0 [x, x, x, x]\n";
  for (int i = 1; i < 40; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  const std::string sweep = experiment(
      "fill",
      "params: {elements: {from: 1, to: 1e6, step: 1}, rounds: {from: 1, to: 1e6, step: 1}}");
  for (const auto& [name, config] : {std::pair{"alias bomb", bomb},
                                     {"10^12 cases", sweep},
                                     {"1 MB file", std::string(1'000'000, '#')},
                                     {"nesting", std::string(260'000, '[')}}) {
    const double seconds = must(Sandbox().run(config), 2).seconds;
    fmt::print("refusing {}: {:.3f} s, at most {:.0f} MB\n", name, seconds, peak_megabytes());
  }
}

void overhead() {
  for (const int cases : {1000, 10'000}) {
    Sandbox box;
    box.environment.pop_back();  // The fixture's own log is not the runner's cost.
    const double seconds = must(box.run(idle_cases(cases))).seconds;
    fmt::print("{} idle cases: {:.2f} s, {:.3f} ms a case, at most {:.0f} MB\n",
               box.results().results.size(), seconds, 1000 * seconds / cases, peak_megabytes());
  }
}

void scale() {
  for (const int cases : {50'000, 100'000}) {
    Sandbox box;
    box.environment.pop_back();
    must(box.run(idle_cases(cases)));
    fmt::print("running {} cases: at most {:.0f} MB\n", cases, peak_megabytes());
    const double seconds = must(box.culab({"compare", "out", "out", "--out", "both"})).seconds;
    fmt::print("and comparing them: {:.2f} s, at most {:.0f} MB, a report of {} bytes\n", seconds,
               peak_megabytes(), box.read("both/report.md").size());
  }
}

void interrupt() {
  for (const int cases : {10, 10'000}) {
    const Sandbox box;
    box.write("config.yaml", idle_cases(cases) +
                                 "  - {name: endless, plugin: misbehave, variants: good, params: "
                                 "{timed: false, delay: 1h}}\n");
    os::Process process(box.command({box.program, "run", "config.yaml", "--out", "out"}));
    if (!eventually([&] { return std::ranges::count(box.read("log"), '\n') > cases; }))
      throw std::runtime_error("the endless case did not start");
    const double start = os::now();
    process.signal(SIGINT);
    const int code = finish(process).code;
    const double seconds = os::now() - start;
    must({.code = code}, 130);
    fmt::print("Ctrl-C to exit, with {} finished cases reported: {:.2f} s\n",
               box.results().results.size(), seconds);
  }
}

void patterns() {
  const Sandbox box;
  const auto time_with = [&](const char* metrics) {
    must(box.run(fmt::format(
        "experiments: [{{program: seq, args: [10000000], once: true, metrics: {{{}}}}}]",
        metrics)));
    return seconds_of(box.results().results.at(0));
  };
  std::vector<double> without, with;
  while (with.size() < 9) {
    without.push_back(time_with(""));
    with.push_back(time_with("last: '{}'"));
  }
  fmt::print(
      "printing 10,000,000 numbers: median {:.0f} ms, and {:.0f} ms with a pattern that matches "
      "each\n",
      1e3 * median(without), 1e3 * median(with));
}

void merge() {
  for (const std::size_t shards : {100, 1000}) {
    const Sandbox box;
    Run part = run_of(experiment(
        "demo",
        fmt::format("variants: a, params: {{n: {{from: 1, to: {}, step: 1}}}}", 100 * shards)));
    const std::vector<Result> all = std::exchange(part.results, {});
    Strings arguments{"merge", "--out", "all"};
    for (std::size_t index = 1; index <= shards; ++index) {
      part.shard = {index, shards};
      part.results.clear();
      for (std::size_t i = index - 1; i < all.size(); i += shards) part.results.push_back(all[i]);
      box.write(arguments.emplace_back(fmt::format("{}.json", index)), format_results(part));
    }
    fmt::print("merging {} shards of 100 cases: {:.2f} s\n", shards,
               must(box.culab(arguments)).seconds);
  }
}

void edit() {
  const Sandbox box;
  must(box.culab({"new", "mine"}));
  const auto rerun = [&] { return must(box.run(box.read("mine/mine.yaml"), {"--quick"})).seconds; };
  std::vector<double> ours, alone;
  while (ours.size() < 5) {
    box.write("mine.cu", box.read("mine/mine.cu") + std::string(ours.size(), '\n'));
    ours.push_back(rerun());
    Strings nvcc = split(box.results().experiments[0].subject.build.flags, ' ');
    nvcc.insert(nvcc.begin(),
                {find_cuda_tool("nvcc").value_or("nvcc"), "mine.cu", "-shared", "-Xcompiler=-fPIC",
                 "-I", source_folder / "core/sdk", "-o", "mine.so"});
    alone.push_back(must(box.execute(nvcc)).seconds);
  }
  fmt::print("a new plugin, edited and run: median {:.2f} s, {:.2f} times nvcc's {:.2f} s alone\n",
             median(ours), median(ours) / median(alone), median(alone));
  fmt::print("run again unchanged: {:.2f} s\n", rerun());
}

}  // namespace culab::test
