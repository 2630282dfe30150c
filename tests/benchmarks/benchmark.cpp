// Measures culab itself, for docs/performance.md. Usage: culab-benchmark [PART...]
//
// The parts from programs on need a GPU.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <span>
#include <utility>

#include "analyse/compare.hpp"
#include "base/system.hpp"
#include "benchmarks/parts.hpp"
#include "build/toolkit.hpp"
#include "model/json.hpp"
#include "support/samples.hpp"
#include "support/sandbox.hpp"
#include "trace/counter_names.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// The most that any child has held so far, so each part goes from small to large.
double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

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

/// A config of cases that do next to nothing; the delay only tells them apart.
std::string idle_cases(int count) {
  return experiment("misbehave",
                    fmt::format("quick: true, variants: good, params: {{n: 1, timed: false, delay: "
                                "{{from: 1e-15s, to: {}e-15s, step: 1e-15s}}}}",
                                count));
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

/// What culab adds to a compiled program's own time: a median, each time against an undisturbed
/// run.
double added_to(const Sandbox& box, const std::string& program, const Strings& arguments,
                const Strings& flags = {}, int count = 3) {
  std::vector<double> added;
  while (std::cmp_less(added.size(), count)) {
    const double ours = box.culab(concat(concat({"run", program, "--out", "out", "--force"}, flags),
                                         concat({"--"}, arguments)))
                            .seconds;
    box.culab(concat({"run", program, "--out", "plain", "--force", "--once", "--"}, arguments));
    added.push_back(ours - seconds_of(box.results("plain").results.at(0)));
  }
  return median(added);
}

void programs() {
  const Sandbox box;
  box.write("launches.cu", R"(#include <chrono>
#include <cstdio>
#include <cstdlib>
__global__ void nothing() {}
int main(int, char** argv) {
  const int count = std::atoi(argv[1]);
  nothing<<<1, 1>>>();
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) nothing<<<1, 1>>>();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", all.count() / count);
})");
  for (const char* name : {"fill_fixed.cu", "steps.cu"}) {
    const std::string program = source_folder / "configs/programs" / name;
    must(box.culab({"check", program}));
    fmt::print("added to {}: {:.2f} s, or {:.2f} s with --quick\n", name,
               added_to(box, program, {}), added_to(box, program, {}, {"--quick"}));
  }

  const auto launch = [&](const char* flag) {
    must(box.culab({"run", "launches.cu", "--out", "out", "--force", flag, "--", "200000"}));
    return std::stod(box.results().results.at(0).output);
  };
  std::vector<double> undisturbed, traced;
  while (traced.size() < 5) {
    undisturbed.push_back(launch("--once"));
    traced.push_back(launch("--quick"));
  }
  fmt::print("a launch: median {:.2f} µs undisturbed, {:.2f} µs traced\n", median(undisturbed),
             median(traced));
  fmt::print("added to a program of 3,000,000 launches: {:.1f} s\n",
             added_to(box, "launches.cu", {"3000000"}, {}, 1));
}

void probes() {
  const Sandbox box;
  const auto compare_levels = [&](const std::string& name, const std::string& config,
                                  std::size_t count) {
    std::vector<double> quick, usual;
    while (usual.size() < count) {
      quick.push_back(must(box.run(config, {"--quick"})).seconds);
      usual.push_back(must(box.run(config)).seconds);
    }
    fmt::print("{}: median {:.2f} s, and {:.2f} s with --quick\n", name, median(usual),
               median(quick));
  };
  compare_levels("five sizes", os::read_file(source_folder / "tests/benchmarks/five_sizes.yaml"),
                 5);
  must(box.run(experiment("matmul", "quick: true, variants: registers")));  // It compiles a kernel.
  for (const char* plugin : {"softmax", "reduce", "matmul"})
    compare_levels(plugin, experiment(plugin, "measure: {max_time: 10ms}"), 3);
}

/// The most that any unit's share differs from what Nsight Compute wrote, a line for each kernel.
double largest_difference(const Run& run, const std::string& csv) {
  std::vector<Strings> rows;
  for (const std::string& line : split(csv, '\n')) {
    if (line.starts_with('"')) rows.push_back(split(line, '"'));
  }
  double largest = 0;
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    const Strings& theirs = rows.at(i + 2);  // After the names and the units.
    for (const auto& [name, field, factor, optional, newer] : hardware_counters()) {
      if (!contains(name, "pct_of_peak")) continue;
      const std::string& value = theirs.at(std::ranges::find(rows[0], name) - rows[0].begin());
      const double ours = 100 * (run.results[i].profiles.at(0).counters.*field);
      const double difference = std::abs(ours - std::stod(value));
      if (difference > 3)
        fmt::print("  {} of {}: {:.1f} against {}\n", name, run.results[i].variant, ours, value);
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

void explain() {
  const Sandbox box;
  // By its path, or ncu would also watch culab load every other plugin.
  const std::string config = experiment(fixture_plugins / "causes.so",
                                        "measure: {max_time: 1ms}, variants: [uncoalesced_stride, "
                                        "uncoalesced_gather, bank_conflicts, "
                                        "divergence, spills, atomics_global, small_grid, "
                                        "memory_float2, memory_float4, arithmetic_fp32]");
  const auto ours = [&](const Strings& flags) {
    const auto run = [&] { return must(box.run(config, concat({"--quick"}, flags))).seconds; };
    return median({run(), run(), run()});
  };
  const double plain = ours({}), added = ours({"--explain"}) - plain;
  fmt::print("ten kernels: {:.2f} s to time, and {:.2f} s more to explain\n", plain, added);

  Strings names;
  for (const CounterName& counter : hardware_counters()) names.emplace_back(counter.name);
  for (const Strings& wanted : {Strings{"--set", "full"}, Strings{"--metrics", join(names, ",")}}) {
    const double seconds =
        must(
            box.execute(concat(
                concat({find_cuda_tool("ncu").value_or("ncu")}, wanted),
                {"--clock-control", "none", "--csv", "--page", "raw", "--log-file", "ncu.csv",
                 "--kernel-name", "regex:^(stride|gather|down_a|diverge|spill|add_to|copy|compute)",
                 box.program, "run", "config.yaml", "--profile", "--out", "bare", "--force"})))
            .seconds;
    fmt::print("ncu {}: {:.2f} s, {:.1f} times as long\n", wanted[0], seconds, seconds / added);
  }
  fmt::print("shares differ by at most {:.1f} points\n",
             largest_difference(box.results(), box.read("ncu.csv")));
}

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

}  // namespace

int main(int argc, char** argv) try {
  const Strings chosen(argv + 1, argv + argc);
  for (const auto& [name, part] : {std::pair{"limits", &limits},
                                   {"overhead", overhead},
                                   {"scale", scale},
                                   {"interrupt", interrupt},
                                   {"merge", merge},
                                   {"patterns", patterns},
                                   {"edit", edit},
                                   {"programs", programs},
                                   {"probes", probes},
                                   {"explain", explain},
                                   {"tune", tune},
                                   {"edit_kernel", edit_kernel},
                                   {"spin", spin},
                                   {"cold", cold},
                                   {"reference", reference},
                                   {"repeatability", repeatability}}) {
    if (chosen.empty() || has(chosen, name)) part();
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
