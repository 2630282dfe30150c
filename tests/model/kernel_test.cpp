#include "model/kernel.hpp"

#include "support/test.hpp"

using namespace culab;

TEST_CASE("a kernel's name keeps its template arguments, without casts and parameters") {
  CHECK(kernel_name("void (anonymous namespace)::fill<(int)128>(double*, unsigned long)") ==
        "fill<128>");
  CHECK(kernel_name("fill(float *)") == "fill");
}

TEST_CASE("a function that is a template argument keeps its name") {
  CHECK(kernel_name("void apply<&(mul(float, float)), 4>(float*)") == "apply<&mul, 4>");
  CHECK(kernel_name("void apply<&(float ops::add<3, 4>(float, float))>(float*)") ==
        "apply<&ops::add<3, 4>>");
  CHECK(kernel_name("void apply<&(anonymous namespace)::mul>(float*)") == "apply<&mul>");
  CHECK(short_kernel_name("_Z5applyIXadL_Z3mulffEEEvPf") == "apply<&mul>");
}
