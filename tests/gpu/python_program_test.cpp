// Python programs on a real card, with PyTorch and Triton.

#include "build/toolkit.hpp"
#include "subject/program/known_programs.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("GPU: a Triton store without a mask is named at its line, and so are a loop's copies") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  need_program("python3");
  if (box.execute({"python3", "-c", "import torch, triton"}).code != 0)
    skip_for_want_of("PyTorch and Triton");
  CHECK(box.culab({"run", program_fixtures / "faulty/unmasked_store.py", "--out", "out"}).code ==
        1);
  const Result row = box.results().results.at(0);
  REQUIRE(row.findings.size() > 1);
  for (const Finding& finding : row.findings)
    CHECK_CONTAINS(finding.source, "# " + std::string(name_of(finding.kind)));
  CHECK_CONTAINS(box.read("out/report.md"), "aten::sum");
}
