// The passes that compare runs, on a scripted executor.

#include <random>

#include "passes/examine.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/portions.hpp"
#include "subject/program/python_kernels.hpp"
#include "support/scripted.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

using Print = std::function<std::string(const std::string& title)>;

Evidence examined(const Pass& pass, const std::vector<Suspect>& suspects, const Print& print) {
  const ProgramTrace trace{.habits = {.kernels = {{"k", 0, 1}}, .streams = 2}};
  ScriptedExecutor executor([&](const Job& job, const std::string& variant, Attempt& attempt) {
    attempt.rows = {{.variant = variant, .program = Observed{.trace = trace}}};
    attempt.suspects = suspects;
    attempt.outputs = std::make_shared<Outputs>(Outputs{{standard_output, print(job.title)}});
  });
  return examine({}, executor, {.variants = {"program"}}, {{trace_program, pass}}).rows.at(0);
}

Suspect suspect(std::uint32_t stream, Doubt doubt, int line) {
  return {{HazardKind::unordered_streams, {{"a.cu", line}}, {{"a.cu", 90}}}, doubt, stream};
}

}  // namespace

TEST_CASE("a suspect is a missing wait only if holding its stream changes the output") {
  const std::vector<Suspect> suspects{suspect(1, Doubt::none, 10), suspect(2, Doubt::much, 20),
                                      suspect(2, Doubt::some, 21), suspect(2, Doubt::some, 22)};
  const Evidence row = examined(try_schedules, suspects, [](const std::string& title) {
    return title == "stream 2 delayed" ? "sum 0" : "sum 8";
  });
  REQUIRE(row.hazards.size() == 1);
  CHECK(row.hazards[0].first.place.line == 22);
  CHECK_CONTAINS(row.hazards[0].difference, "\"sum 0\" in place of \"sum 8\"");
  CHECK(examined(try_schedules, suspects, [](const std::string&) {
          return "sum 8";
        }).hazards.empty());
}

TEST_CASE("an output that varies by itself is unsteady, and shows no missing wait") {
  int run = 0;
  const Print count_runs = [&](const std::string&) { return "winner " + std::to_string(++run); };
  CHECK(examined(try_schedules, {suspect(1, Doubt::none, 10)}, count_runs).hazards.empty());
  CHECK(find_incident(examined(compare_runs, {}, count_runs), Symptom::output_varies) != nullptr);
  CHECK(examined(compare_runs, {}, [](const std::string&) { return "8"; }).incidents.empty());
}

TEST_CASE("the sanitizer's portions reach the first launch of every kernel") {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    Strings launches;
    std::vector<OwnKernel> kernels;
    for (int burst = 0; burst < 8; ++burst) {
      const std::string symbol(1, static_cast<char>('a' + random() % 6));
      auto kernel = std::ranges::find(kernels, symbol, &OwnKernel::symbol);
      if (kernel == kernels.end()) kernel = kernels.insert(kernel, {symbol, launches.size()});
      const std::size_t count = 1 + random() % (random() % 2 == 0 ? 3 : 300);
      kernel->launches += count;
      launches.insert(launches.end(), count, symbol);
    }
    std::set<std::string> watched;
    for (const Portion& portion : portion_out(kernels, {.overhead = 1}, 50)) {
      std::size_t count = 0;
      for (const std::string& symbol : launches) {
        if (has(portion.symbols, symbol) && (portion.launches == 0 || count++ < portion.launches))
          watched.insert(symbol);
      }
    }
    REQUIRE(watched.size() == kernels.size());
  }
}

TEST_CASE("a Python program's own kernels are expected from what it imports") {
  const Sandbox box;
  box.write("plain.py", "import torch  # No kernels.\nprint('triton')\n");
  box.write("train.py", "import plain\nfrom model.layers import norm\n");
  box.write("model/layers.py", "import train\nimport triton.language as tl\n");
  CHECK_FALSE(may_define_kernels(box / "plain.py"));
  CHECK(may_define_kernels(box / "train.py"));
}
