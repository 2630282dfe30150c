// Results that release 1 stored still open. The file in fixtures/v1 never changes.

#include "sdk/frozen.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path frozen = source_folder / "tests/fixtures/v1";

}  // namespace

TEST_CASE("release 1's results open whole and draw a report") {
  require_opens_whole(frozen / "results.json");

  const Sandbox box;
  REQUIRE(box.culab({"report", frozen / "results.json", "--out", "out"}).code == 0);
  for (const char* part :
       {"# Version 1", "NVIDIA H", "`add`: grid 79, block 128", "Met: held of cpu", "A note."})
    CHECK_CONTAINS(box.read("out/report.md"), part);
}
