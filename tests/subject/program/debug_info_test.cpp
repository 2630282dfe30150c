// Lines and functions of real executables.

#include "subject/program/trace/debug_info.hpp"

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

// It prints where in its file the call on line 8 is.
const std::string inlining_program = R"(#include <link.h>
#include <cstdio>
[[gnu::noinline]] void print_caller() {
  std::printf("%zx", (size_t)__builtin_return_address(0) - 1 - _r_debug.r_map->l_addr);
}
namespace outer {
[[gnu::always_inline]] inline void helper() {
  print_caller();
}
}
int main() {
  [&]() __attribute__((noinline)) {
    outer::helper();
  }();
}
)";

std::vector<Symbol> symbols_when_built_with(const Strings& flags) {
  need_program("g++");
  const Sandbox box;
  box.write("src/a.cpp", inlining_program);
  REQUIRE(box.execute(concat({"g++", "src/a.cpp", "-fno-optimize-sibling-calls"}, flags)).code ==
          0);
  const auto symbols =
      DebugInfo(box / "a.out").at(std::stoull(box.execute({"./a.out"}).text, nullptr, 16));
  for (const Symbol& symbol : symbols)
    CHECK((symbol.frame.line == 0 || exists(os::Path(symbol.frame.path))));
  return symbols;
}

}  // namespace

TEST_CASE("a call that was inlined into a lambda has both its lines") {
  for (const Strings& flags :
       {Strings{"-O0", "-g"}, {"-O3", "-gdwarf-4"}, {"-O3", "-gdwarf-5", "-no-pie"}}) {
    INFO(join(flags, " "));
    const std::vector<Symbol> symbols = symbols_when_built_with(flags);
    REQUIRE(symbols.size() == 2);
    CHECK(symbols[0].function == "outer::helper()");
    CHECK(symbols[0].frame.line == 8);
    CHECK(symbols[1].frame.line == 13);
  }
}

TEST_CASE("without debug information a function has only its name and if stripped not that") {
  const Symbol named = symbols_when_built_with({"-O0"}).at(0);
  CHECK(named.function.starts_with("main::{lambda"));
  CHECK(named.frame.line == 0);
  CHECK(symbols_when_built_with({"-O0", "-s"}).at(0).function == "");
  CHECK(DebugInfo("no such file").at(1).empty());
}
