// What is read from a program's output, its source and its compiler.

#include "judge/rules.hpp"
#include "passes/sanitizer.hpp"
#include "subject/program/compare_output.hpp"
#include "subject/program/figures.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/trace/printed_times.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("a printed time is known in any unit but not by one digit") {
  for (const char* text : {"1.23 ms", "t=0.001234", "1234us", "1.234e-03", "1,234,400 ns"})
    CHECK(shows_time(text, 1.2344e-3));
  for (const char* text : {"1 ms", "0.001", "1.27 ms", "21234"})
    CHECK_FALSE(shows_time(text, 1.2344e-3));
  CHECK(speaks_of_time("Elapsed: 0"));
  CHECK_FALSE(speaks_of_time("[12:00:01] starting\nsum = 3"));
}

TEST_CASE("lines that only have other numbers are not extra") {
  CHECK(extra_lines("step 1\n0.52 ms\nstep 2\nstep 3\n", "step 1\n10.4 ms\n") == "step 2\nstep 3");
  CHECK(extra_lines("a\n", "a\nb\n").empty());
}

TEST_CASE("only the compiler's warnings that mean wrong results are warnings") {
  const Sandbox box;
  box.write("a.cu", "one\ntwo\nthree\n");
  const auto warnings = read_compiler_warnings(
      "./a.cu(1): warning #181-D: argument is incompatible with corresponding format string "
      "conversion (expected type \"int\" but argument has type \"double *\")\n"
      "./a.cu:1:8: warning: format '%d' expects argument of type 'int' [-Wformat=]\n"
      "./a.cu:2:8: warning: format '%d' expects argument of type 'int', but argument 2 has type "
      "'long int' [-Wformat=]\n"
      "./a.cu(3): warning #177-D: variable \"x\" was declared but never referenced\n"
      "/usr/include/stdio.h(9): warning #549-D: variable is used before its value is set\n",
      box / "");
  const Findings findings =
      find_compiler_warnings({.program = Observed{.compiler_warnings = warnings}});
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].severity == Severity::warning);
  CHECK(findings[1].severity == Severity::note);
  CHECK(findings[1].source == "two");
}

TEST_CASE("a copy of unwritten memory is put on the host's line") {
  const auto complaints = read_sanitizer_log(
      os::read_file(source_folder / "tests/fixtures/sanitizer/unwritten_copy.txt"));
  REQUIRE(complaints.size() == 1);
  CHECK(complaints[0].by_host);
  CHECK(complaints[0].location.starts_with("faulty.cu:"));
}
