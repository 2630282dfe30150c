// Python functions on a real card.

#include "subject/python/known_solutions.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("GPU: each Triton solution gets the verdict in its first line") {
  need_gpu();
  need_python({"torch", "triton"});
  const Sandbox box;
  const os::Path folder = python_fixtures / "gpu";
  box.run("experiments:\n  - problem: " + (folder / "problem.py").string() + "\n    solutions: " +
          (folder / "solutions/*.py").string() + "\n    measure: {max_time: 20ms}\n");
  check_solutions(box.results(), folder / "solutions");
  CHECK(row(box.results(), "autotuned").metrics.at("culab.host_time") > 0);
}

TEST_CASE("GPU: PyTorch, CuPy, JAX, NumPy and a kernel stand in one table") {
  need_gpu();
  need_python({"torch", "cupy", "jax"});
  const Sandbox box;
  box.run(experiment(python_fixtures / "gpu/frameworks.py", "measure: {max_time: 20ms}"));
  const Run run = box.results();
  REQUIRE(run.results.size() == 7);
  for (const Result& result : run.results) {
    INFO(result.variant << ": " << result.message << findings_of(result));
    CHECK(outcome_of(result) == (result.variant == "eager"            ? "ok"
                                 : result.variant == "cupy_unwritten" ? "wrong_output"
                                                                      : "verified"));
  }
}
