// The figures that are read from a program's output.

#include <fmt/format.h>

#include <cmath>

#include "subject/program/transcript.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// The value, "ambiguous" or "none".
std::string figure_in(std::string_view pattern, std::string_view output) {
  const std::size_t hole = pattern.find("{}");
  const std::vector<OutputMetric> metrics{
      {"n", std::string(pattern.substr(0, hole)), trimmed(pattern.substr(hole + 2))}};
  FigureReader reader(metrics);
  reader.add(output);
  const Figures figures = reader.finish();
  if (figures.empty()) return "none";
  return figures.at("n").problem.empty() ? fmt::format("{}", figures.at("n").value) : "ambiguous";
}

/// Runs a script whose loss must be at most 0.1.
Ran run_gate(const Sandbox& box, const std::string& script) {
  box.write_program("train", script);
  return box.run(
      "experiments: [{program: train, metrics: {loss: 'loss {}'}, expect: [{metric: loss, at_most: "
      "0.1}]}]");
}

}  // namespace

TEST_CASE("a figure is read however the output is cut up") {
  const std::vector<OutputMetric> metrics{
      {"ms", "Took ", "ms"}, {"rate", "", "GB/s"}, {"n", "n=", ""}};
  const std::string output =
      "Took 1 ms\nTook   1,234.5ms, 3 of -2.5e3 GB/s\r\nTook long ms\nn=1, 25";
  for (std::size_t piece = 1; piece <= output.size(); ++piece) {
    Transcript transcript(metrics, true);
    for (std::size_t at = 0; at < output.size(); at += piece)
      transcript.add(output.substr(at, piece));
    const Figures figures = transcript.figures();
    CHECK(figures.at("ms").value == 1234.5);
    CHECK(figures.at("rate").value == -2500);
    CHECK(figures.at("n").value == 1);
    CHECK(transcript.take_text() == output);
  }
}

TEST_CASE("no pattern is matched while the program runs, which would slow it") {
  std::vector<OutputMetric> metrics{{"n", "early", ""}};
  Transcript transcript(metrics, false);
  transcript.add("early 1 late 2\n");
  metrics[0].before = "late";
  CHECK(transcript.figures().at("n").value == 2);
}

TEST_CASE("a pattern matches whole words and whole numbers") {
  for (const auto& [pattern, output, wanted] :
       {words("loss {}", "loss 0.5 val_loss 0.9 val/loss 0.8 loss2 0.7", "0.5"),
        words("loss {}", "loss 0.5\nloss info follows", "0.5"),
        words("loss {}", "loss 0.5\nloss NaN", "nan"),
        words("loss {}", "loss 0.5\nloss -inf", "-inf"),
        words("loss {}", "loss 1e999", "inf"),
        words("loss {}", "\033[1mloss\033[0m 0.5", "0.5"),
        words("loss {}", "loss 1.5D-03", "0.0015"),
        words("{} ms", "2 ms\nnan ms", "nan"),
        words("time: {}", "time: 2\nruntime: 3", "2"),
        words("{} s", "2 s for 40 steps", "2"),
        words("{} ms", "gpu0:12 ms", "12"),
        words("x{}", "x12", "12"),
        words("{} ms", "2 ms for gemm-5 ms", "2"),
        words("{}k", "5k", "5"),
        words("loss {}", "loss 0.5\nloss None", "ambiguous"),
        words("loss {}", "loss 0.5\nloss *****", "ambiguous"),
        words("loss {}", "loss 0.5\nloss tensor(nan, device=0)", "ambiguous"),
        words("{} ms", "step 1: 234 ms", "234"),
        words("n={}", "n=640x480", "640"),
        words("n={},", "n=1,5", "1"),
        words(",{}", "n=1,5", "5"),
        words("n={}", "n=1,048,576", "1048576")}) {
    INFO(pattern << " in " << output);
    CHECK(figure_in(pattern, output) == wanted);
  }
}

TEST_CASE("a number that can be read in two ways is not read, nor is an earlier one") {
  for (const std::string number : {"0,125", "1 234", "1\u202F234", "1:30.5", "1,5", "1.234,5",
                                   "12_000", "0x10", "5k", "1'234"}) {
    for (const char* pattern : {"n={}", "{} ms", "n={} ms"}) {
      INFO(pattern << " in " << number);
      CHECK(figure_in(pattern, "n=7 ms\nn=" + number + " ms") == "ambiguous");
    }
  }
}

TEST_CASE("a gate fails on a figure that is not finite or is missing or is ambiguous") {
  const Sandbox box;
  CHECK(run_gate(box, "echo loss 0.05; echo loss2 7; echo loss 0.05 >&2").code == 0);
  for (const auto& [script, said] : {words("echo loss 0.05; echo loss nan", "has no finite value"),
                                     words("echo loss -inf", "has no finite value"),
                                     words("echo done", "no line of its output fits"),
                                     words("echo loss 0,05", "'0,05' could be read"),
                                     words("echo loss 0.05; echo loss 9 >&2",
                                           "0.05 on standard output and 9 on standard error")}) {
    const Ran ran = run_gate(box, std::string(script));
    CHECK(ran.code == 1);
    CHECK_CONTAINS(ran.text, said);
  }
}
