// The first screen of a report, and the source that a finding shows.

#include "judge/judge.hpp"
#include "report/report.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string report_of(Run run) {
  judge(run);
  return render_report(run).at("report.md");
}

Run demo(const std::string& keys = "") {
  return run_of(experiment("demo", "variants: [a, b], " + keys));
}

}  // namespace

TEST_CASE("a report says what was checked, and what was not") {
  Run run = demo();
  run.results[1].probing = Probing{.sizes = 3, .tools = {SanitizerTool::memcheck}};
  run.results[0].not_checked = {{"racecheck", "Races in shared memory", "no time was left.", true}};
  CHECK_CONTAINS(report_of(run),
                 "**Checked:** the output; other sizes (for 1 of 2 variants); memory accesses, by "
                 "compute-sanitizer (for 1 of 2 variants). **Not checked, or only in part**, for "
                 "the reasons given "
                 "below: Races in shared memory.");
}

TEST_CASE("the next step in a report is for the worst thing in the run") {
  Run run = demo();
  CHECK_CONTAINS(report_of(run), "**Next:** No fix is needed.");
  CHECK_CONTAINS(report_of(demo("quick: true")), "**Next:** This was a quick run.");
  run.results[0].not_checked = {{"memcheck", "Accesses out of bounds", "no time was left."}};
  CHECK_CONTAINS(report_of(run), "**Next:** Complete the checks of `a`. Accesses out of bounds");
  run.partial = true;
  CHECK_CONTAINS(report_of(run), "**Next:** Finish the run");
  fail(run.results[1], Symptom::changed_input);
  CHECK_CONTAINS(report_of(run), "**Next:** Fix `b`.");
  CHECK_CONTAINS(report_of(demo("expect: {metric: time, at_most: 1ns}")),
                 "**Next:** Find out why demo does not meet");
}

TEST_CASE("no tick stands beside a fault that the config expects") {
  Run run = demo("expect: {variant: b, status: wrong}");
  fail(run.results[1], Symptom::changed_input);
  const std::string report = report_of(run);
  CHECK_CONTAINS(report, "**Next:** Each fault is one that the config expects.");
  CHECK_FALSE(contains(report, "✅"));
}

TEST_CASE("a finding shows the lines around its own") {
  const Sandbox box;
  box.write(
      "app.c",
      "#include <stdio.h>\n\n\n\n\n\n\n"
      "int main() {\n  const char* name = \"x\";\n  printf(\"%f\", 1);\n  return name[1];\n}\n");
  box.culab({"run", "app.c", "--once", "--out", "out"});
  CHECK_CONTAINS(box.read("out/report.md"),
                 "```cpp\n"
                 "   8 | int main() {\n"
                 "   9 |   const char* name = \"x\";\n"
                 "→ 10 |   printf(\"%f\", 1);\n"
                 "  11 |   return name[1];\n"
                 "  12 | }\n```");
}

TEST_CASE("an answer names each variant that fails, and a failure that all share is no one's own") {
  Run run = demo();
  fail(run.results[0], Symptom::wrong_value, "One thing.");
  fail(run.results[1], Symptom::wrong_value, "Another.");
  CHECK_CONTAINS(report_of(run), "`a` is wrong. One thing. `b` is wrong. Another.");
  run = demo();
  for (Result& row : run.results) fail(row, Symptom::gave_up, "The same.");
  CHECK_CONTAINS(report_of(run), "**Next:** Every variant of demo fails in the same way");
}
