// Programs on a real card.

#include "build/toolkit.hpp"
#include "program/known_programs.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("GPU: each faulty program is named with its line and no sound one is blamed") {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  const Sandbox box;
  CHECK(box.culab({"run", program_fixtures / "all.yaml", "--out", "out"}).code == 1);
  check_known_programs(box.results());
}

TEST_CASE("GPU: a program's report says what a missing tool would have looked for") {
  need_gpu();
  Sandbox box;
  box.environment.insert(box.environment.end(), {"CULAB_CUPTI=/none", "CULAB_SANITIZER=/none"});
  CHECK(box.culab({"run", source_folder / "configs/programs/steps.cu", "--out", "out"}).code == 0);
  const std::string report = box.read("out/report.md");
  CHECK_CONTAINS(report, "It ends at 50");
  CHECK_CONTAINS(report, "where the time goes: CUPTI was not found");
  CHECK_CONTAINS(report, "races: compute-sanitizer was not found");
}
