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
