// What is read from a program's output, its source and its compiler.

#include "passes/sanitizer_log.hpp"
#include "program/compare_output.hpp"
#include "program/figures.hpp"
#include "program/statement.hpp"
#include "program/warnings.hpp"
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

TEST_CASE("a result is dropped if its call stands alone") {
  const auto drops = [](const std::string& code) {
    const Strings source = split(code, '\n');
    return drops_result(source, static_cast<int>(source.size()), "cudaFree");
  };
  for (const char* code :
       {"cudaFree(p);", "a = 1; // x =\r\n  ::cudaFree(p);\r", "if (p) cudaFree(p);",
        "for (f(); g(i);) cudaFree(p);", "void f() const {\ncudaFree(p);", "do { { cudaFree(p);",
        "~Owner() { cudaFree(p); }", "#if A == \\\n B\ncudaFree(p);", "else cudaFree(\np);",
        "f(); /* = */ cudaFree(p);", "puts(\"\\\" //\"); cudaFree(p);"})
    CHECK(drops(code) == true);
  for (const char* opening :
       {"auto f = [=] {", "run(1, [&, p] {", "return [] {", "auto f() const -> std::vector<int> {",
        "[](int) -> void {", "switch (a) { case Kind::b:", "break;\ndefault:"})
    CHECK(drops(opening + std::string("cudaFree(p);")) == true);
  for (const char* opening : {"e = new int[1]{", "int e[1][1]{{", "f(g()->x, Checked{",
                              "g()->x = Checked{", "e = a ? 0 :", "case 1: e = a ? 0 :"})
    CHECK(drops(opening + std::string("cudaFree(p)")) == false);
  for (const char* code :
       {"CHECK(cudaFree(p));", "e =\n cudaFree(p);", "return cudaFree(p);", "(void)cudaFree(p);",
        "e = (int)cudaFree(p);", "cudaError_t e{cudaFree(p)};", "int e[] = {{cudaFree(p)}};",
        "int e[1]{cudaFree(p)};", "return {cudaFree(p)};", "if (cudaFree(p)) cudaFree(q);"})
    CHECK(drops(code) == false);
  for (const char* code : {"RELEASE(p);", "cudaFree(q);\nv.clear();", "v.clear(); // cudaFree(p);"})
    CHECK_FALSE(drops(code).has_value());
}

TEST_CASE("lines that only have other numbers are not extra") {
  CHECK(extra_lines("step 1\n0.52 ms\nstep 2\nstep 3\n", "step 1\n10.4 ms\n") == "step 2\nstep 3");
  CHECK(extra_lines("a\n", "a\nb\n").empty());
}

TEST_CASE("only the compiler's warnings that mean wrong results are warnings") {
  const Sandbox box;
  box.write("a.cu", "one\ntwo\nthree\n");
  const auto findings = read_compiler_warnings(
      "./a.cu(1): warning #181-D: argument is incompatible with corresponding format string "
      "conversion (expected type \"int\" but argument has type \"double *\")\n"
      "./a.cu:1:8: warning: format '%d' expects argument of type 'int' [-Wformat=]\n"
      "./a.cu:2:8: warning: format '%d' expects argument of type 'int', but argument 2 has type "
      "'long int' [-Wformat=]\n"
      "./a.cu(3): warning #177-D: variable \"x\" was declared but never referenced\n"
      "/usr/include/stdio.h(9): warning #549-D: variable is used before its value is set\n",
      box / "");
  REQUIRE(findings.size() == 3);
  CHECK(findings[0].severity == Severity::warning);
  CHECK(findings[1].severity == Severity::note);
  CHECK(findings[2].severity == Severity::note);
  CHECK(findings[2].source == "three");
}

TEST_CASE("a copy of unwritten memory is put on the host's line") {
  const auto complaints = read_sanitizer_log(
      os::read_file(source_folder / "tests/fixtures/sanitizer/unwritten_copy.txt"));
  REQUIRE(complaints.size() == 1);
  CHECK(complaints[0].by_host);
  CHECK(complaints[0].location.starts_with("faulty.cu:"));
}
