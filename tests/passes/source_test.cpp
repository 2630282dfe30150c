#include "passes/source.hpp"

#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("the wait for a kernel's last stores goes to its last statement") {
  const Sandbox box;
  box.write("k.cu",
            "__global__ void k(float* v) {\r\n  int i = threadIdx.x;\r\n  if (i) {\r\n"
            "    v[i] = 1;\r\n  }  // Not 0.\r\n\r\n}\r\n");
  const auto finished = [&](const std::vector<HotLine>& lines) {
    std::vector<Profile> profiles(1);
    profiles[0].counters.cycles = 1;
    profiles[0].lines = lines;
    finish_profiles(profiles, box / "");
    return profiles.at(0).lines;
  };
  const auto lines = finished(
      {{{"k.cu", 2}, 0.5, "wait"}, {{"k.cu", 7}, 0.375, "drain"}, {{"k.cu", 4}, 0.25, "wait"}});
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].place.source == "v[i] = 1;");
  CHECK(lines[0].share == 0.625);
  CHECK(finished({{{"k.cu", 7}, 1, "wait"}}).at(0).place.line == 7);
  CHECK(finished({{{"gone.cu", 7}, 1, "drain"}}).at(0).place.line == 7);
}

TEST_CASE("a division that the compiler gave an earlier line goes to its own") {
  const Sandbox box;
  box.write(
      "k.cu",
      "long i = index();  // a / b\nint half = i / 2; /* rounded */\nlong row = i / width;\n");
  const auto line_of = [&](const Mix& mix) {
    std::vector<Profile> profiles{
        {.counters = {.cycles = 1}, .lines = {{{"k.cu", 1}, 1, "wait", mix}}}};
    finish_profiles(profiles, box / "");
    return profiles.at(0).lines.at(0).place.line;
  };
  CHECK(line_of({{{"integer", 0.9}}, {marks::integer_division}}) == 3);
  CHECK(line_of({{{"integer", 0.9}}, {}}) == 1);
}
