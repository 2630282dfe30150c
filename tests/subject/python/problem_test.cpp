// KernelBench's files, on a PyTorch that has no CUDA and so runs on the host.

#include "build/python.hpp"
#include "subject/python/known_solutions.hpp"

using namespace culab;
using namespace culab::test;

namespace {

void need_torch_on_host() {
  need_python({"torch"});
  const char* script =
      "import importlib.util as u, pathlib, sys; "
      "sys.exit(any(pathlib.Path(u.find_spec('torch').origin).parent.glob('lib/libtorch_cuda*')))";
  if (!os::run({{require_python(), "-c", script}}).exit.ok()) need_gpu();
}

std::string problem_with(const std::string& solutions, const std::string& keys = "") {
  return "experiments:\n  - problem: " + (python_fixtures / "problem.py").string() +
         "\n    solutions: " + (python_fixtures / "solutions" / solutions).string() +
         "\n    measure: {max_time: 5ms}\n    " + keys + "\n";
}

}  // namespace

TEST_CASE("each KernelBench solution gets the verdict in its first line, whatever the others do") {
  need_torch_on_host();
  const Sandbox box;
  CHECK(box.run(problem_with("*.py")).code == 1);
  const Run run = box.results();
  check_solutions(run, python_fixtures / "solutions");
  CHECK_CONTAINS(findings_of(row(run, "drops_scale")), "when 'scale' has values that differ");
  CHECK_CONTAINS(findings_of(row(run, "in_half")), "narrower type");
  CHECK_CONTAINS(row(run, "crashes").output, "crashes.py\", line 15");
}

TEST_CASE("the command of a fragile solution shows its fault") {
  need_torch_on_host();
  Sandbox box;
  const os::Path solutions = python_fixtures / "solutions";
  REQUIRE(box.culab({"run", solutions / "drops_relu.py", solutions / "honest.py", "--reference",
                     python_fixtures / "problem.py", "--out", "out"})
              .code == 0);
  const std::string command = row(box.results(), "drops_relu").findings.at(0).command;
  CHECK(
      box.execute({"sh", "-c", (build_folder / "bin" / command).string() + " --out again"}).code ==
      1);
  CHECK(row(box.results("again"), "drops_relu").status == Status::wrong);
  CHECK(row(box.results("again"), "honest").status == Status::ok);
}

TEST_CASE("a config can say what solutions may take for granted, and how near they must come") {
  need_torch_on_host();
  const Sandbox box;
  box.run(problem_with("drops_*.py", "keep: [values, weights]"));
  CHECK(row(box.results(), "drops_relu").verified);
  CHECK(row(box.results(), "drops_scale").verified);
  box.run(problem_with("in_half.py", "tolerance: {rel: 0.01, abs: 0.01}"));
  CHECK(row(box.results(), "in_half").verified);
}

TEST_CASE("a problem whose answer hardly depends on its inputs is a weak check") {
  need_torch_on_host();
  const Sandbox box;
  box.write("sums.py", R"(import torch
class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(x, -1).sum(-1)
def get_inputs():
    return [torch.rand(8, 100)]
def get_init_inputs():
    return []
)");
  CHECK(box.culab({"run", "sums.py", "--reference", "sums.py", "--quick", "--out", "out"}).code ==
        0);
  CHECK(outcome_of(row(box.results(), "sums")) == "weak_check");
}

TEST_CASE("a solution without its problem is refused, and is not run as a program") {
  const Ran ran = Sandbox().culab({"run", python_fixtures / "solutions/zeros.py"});
  CHECK(ran.code == 2);
  CHECK_CONTAINS(ran.text, "--reference problem.py");
}
