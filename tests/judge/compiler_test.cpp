// Which of the compilers' warnings reach the report.

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::vector<Finding> findings_for(const std::string& name, const std::string& source) {
  const Sandbox box;
  box.write(name, source);
  box.culab({"run", name, "--once", "--out", "out"});
  return box.results().results.at(0).findings;
}

}  // namespace

TEST_CASE("compiler warnings about style are left out") {
  CHECK(findings_for("old.cu", R"(#include <stdio.h>
void fatal(char* text) { puts(text); }
int main(int argc, char**) {
  int unused, only_set;
  only_set = 1;
  if (argc > 1) fatal("too many arguments");
}
)")
            .empty());
}

TEST_CASE("compiler warnings with one text are told once with their lines") {
  const auto findings = findings_for("twice.c", R"(#include <stdio.h>
int main(void) {
  int n = 0;
  printf("%d\n", &n);
  printf("%d\n", &n);
  printf("%f\n", n);
}
)");
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].line == 4);
  CHECK_CONTAINS(findings[0].message, "the same kind of warning at twice.c:5.");
  CHECK(findings[1].line == 6);
}

TEST_CASE("compiler warnings that only may matter get one note for each kind") {
  const auto findings = findings_for("narrow.c", R"(int main(void) {
  unsigned char low = 256;
  unsigned char high = 512;
  return low + high;
}
)");
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].severity == Severity::note);
  CHECK_CONTAINS(findings[0].message, "narrow.c:3");
}
