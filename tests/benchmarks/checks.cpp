// The parts of culab-benchmark that measure what checking and explaining cost.

#include <fmt/format.h>
#include <cmath>
#include <utility>

#include "benchmarks/parts.hpp"
#include "build/toolkit.hpp"
#include "support/samples.hpp"
#include "trace/counter_names.hpp"

namespace culab::test {
namespace {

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

}  // namespace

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

}  // namespace culab::test
