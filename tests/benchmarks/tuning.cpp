// The parts of culab-benchmark that measure tuning.

#include <fmt/format.h>

#include <regex>

#include "benchmarks/parts.hpp"

namespace culab::test {
namespace {

/// From an empty cache, since each sandbox has its own.
Ran tune_matmul(const Sandbox& box, const os::Path& config = source_folder / "configs/tune.yaml") {
  return must(box.culab({"run", config, "--set", "size=2048", "--quick", "--out", "out"}));
}

/// The same kernel and space, but each candidate needs a call of nvcc to itself. The time includes
/// compiling the plugin.
Ran tune_matmul_by_macros(const Sandbox& box) {
  const Strings names{"BM", "BN", "BK", "TM", "TN", "WN", "BLOCKS"};
  std::string header;
  for (const std::string& name : names)
    header += fmt::format("constexpr int the_{0} = {0};\n#undef {0}\n", name);
  std::filesystem::copy(source_folder / "plugins/matmul", box / "matmul",
                        std::filesystem::copy_options::recursive);
  box.write("matmul/macros.cuh", header + "#include \"registers.cuh\"\n");

  const std::string kernel =
      fmt::format(R"(tiled{{"macros.cuh", "multiply_in_registers<the_{}>", "{}"}})",
                  join(names, ", the_"), join(names, ", "));
  box.write("matmul/matmul.cu", std::regex_replace(box.read("matmul/matmul.cu"),
                                                   std::regex(R"(tiled\{[^}]*\})"), kernel));
  box.write("tune.yaml",
            std::regex_replace(os::read_file(source_folder / "configs/tune.yaml"),
                               std::regex("plugin: matmul"), "plugin: matmul/matmul.cu"));
  return tune_matmul(box, "tune.yaml");
}

std::string as_case(const Params& values) {
  Strings entries;
  for (const auto& [name, value] : values) entries.push_back(name + ": " + plain_value(value));
  return "{" + join(entries, ", ") + "}";
}

void print_tuning(const Sandbox& box, const char* kind, double seconds) {
  const Tuning tuning = row(box.results(), "registers").tuning.value_or(Tuning{});
  fmt::print("tuning {} candidates by {}: {:.2f} s, the last trial at {:.2f} s\n",
             tuning.trials.size(), kind, seconds, tuning.trials.back().at);
}

void judge_winner(const Sandbox& box) {
  const Result tuned = row(box.results(), "registers");
  Strings cases;
  for (const Trial& trial : tuned.tuning.value_or(Tuning{}).trials) {
    if (passed(trial.end)) cases.push_back(as_case(trial.values));
  }
  must(box.run(experiment(
      "matmul", fmt::format("quick: true, variants: registers, params: {{size: 2048}}, cases: [{}]",
                            join(cases, ", ")))));
  const std::vector<Result> all = box.results().results;
  const auto same = std::ranges::find_if(
      all, [&](const Result& result) { return includes(result.params, tuned.tuned); });
  fmt::print("with all {} timed in full, the winner takes {:.4f} times as long as the best\n",
             all.size(), seconds_of(*same) / seconds_of(std::ranges::min(all, {}, seconds_of)));
}

}  // namespace

void tune() {
  const Sandbox by_templates, by_macros;
  print_tuning(by_templates, "template arguments", tune_matmul(by_templates).seconds);
  print_tuning(by_macros, "macros", tune_matmul_by_macros(by_macros).seconds);
  judge_winner(by_templates);
}

void edit_kernel() {
  const Sandbox box;
  std::filesystem::copy(source_folder / "plugins/matmul", box / "matmul",
                        std::filesystem::copy_options::recursive);
  const auto after_editing = [&](const os::Path& file) {
    box.write(file, box.read(file) + '\n');
    return must(box.run(experiment("matmul/matmul.cu", "quick: true, variants: registers")))
        .seconds;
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
