// The parts of culab-benchmark that measure tuning.

#include <fmt/format.h>

#include "benchmarks/parts.hpp"

namespace culab::test {
namespace {

/// From an empty cache, since each sandbox has its own.
Ran tune_matmul(const Sandbox& box) {
  return must(box.culab(
      {"run", source_folder / "configs/tune.yaml", "--set", "size=2048", "--out", "out"}));
}

std::string as_case(const Params& values) {
  Strings entries;
  for (const auto& [name, value] : values) entries.push_back(name + ": " + plain_value(value));
  return "{" + join(entries, ", ") + "}";
}

}  // namespace

void tune() {
  const Sandbox box;
  const double seconds = tune_matmul(box).seconds;
  const Tuning tuning = row(box.results(), "registers").tuning.value_or(Tuning{});
  fmt::print("tuning {} candidates from an empty cache: {:.2f} s, the last trial at {:.2f} s\n",
             tuning.trials.size(), seconds, tuning.trials.back().at);
}

void winner() {
  const Sandbox box;
  tune_matmul(box);
  const Result tuned = row(box.results(), "registers");
  Strings cases;
  for (const Trial& trial : tuned.tuning.value_or(Tuning{}).trials) {
    if (passed(trial.end)) cases.push_back(as_case(trial.values));
  }
  must(box.run(experiment(
      "matmul",
      fmt::format("variants: registers, params: {{size: 2048}}, cases: [{}]", join(cases, ", ")))));
  const std::vector<Result> all = box.results().results;
  const auto same = std::ranges::find_if(
      all, [&](const Result& result) { return includes(result.params, tuned.tuned); });
  fmt::print("with all {} timed in full, the winner takes {:.4f} times as long as the best\n",
             all.size(), seconds_of(*same) / seconds_of(std::ranges::min(all, {}, seconds_of)));
}

void edit_kernel() {
  const Sandbox box;
  std::filesystem::copy(source_folder / "plugins/matmul", box / "matmul");
  const auto after_editing = [&](const os::Path& file) {
    box.write(file, box.read(file) + '\n');
    return must(box.run(experiment("matmul/matmul.cu", "variants: registers"))).seconds;
  };
  after_editing("matmul/matmul.cu");
  std::vector<double> kernel, plugin;
  while (kernel.size() < 3) {
    kernel.push_back(after_editing("matmul/registers.cuh"));
    plugin.push_back(after_editing("matmul/matmul.cu"));
  }
  fmt::print(
      "from an edit to the report: {:.2f} s for the kernel's file, {:.2f} s for the plugin's\n",
      median(kernel), median(plugin));
}

}  // namespace culab::test
