#include "model/source_line.hpp"

#include "support/test.hpp"

using namespace culab;

TEST_CASE("a quoted line comes with its neighbours, without the indent that they share") {
  const Strings file = split("void f() {\r\n\r\n  if (a) {\r\n    b();\r\n\r\n  }\r\n}\r\n", '\n');
  const SourceLine middle = quote_from(file, "f.cu", 4);
  CHECK(middle.source == "b();");
  CHECK(middle.excerpt == Excerpt{1, {"void f() {", "", "  if (a) {", "    b();", "", "  }"}});
  CHECK(quote_from(file, "f.cu", 6).excerpt.first_line == 3);
  CHECK(quote_from(file, "f.cu", 1).excerpt == Excerpt{1, {"void f() {", "", "  if (a) {"}});
  CHECK(quote_from({"", "    a();", "      b();", ""}, "f.cu", 3).excerpt ==
        Excerpt{2, {"a();", "  b();"}});
  for (const int outside : {-1, 0, 99})
    CHECK(quote_from(file, "f.cu", outside) == SourceLine{"f.cu", outside});
}
