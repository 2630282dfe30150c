// What release 3 stored opens whole. The files in fixtures/v3 never change.

#include "sdk/frozen.hpp"
#include "store/journal.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path stored = source_folder / "tests/fixtures/v3";

}  // namespace

TEST_CASE("release 3's results open whole and draw a report") {
  for (const auto& [name, part] :
       {words("programs.json", "→ 7 |   for (int i"), words("edit.json", "**winner**"),
        words("mistakes.json", "not a multiple of 4"), words("rmsnorm.json", "**Python**"),
        words("capture.json", "**Capture of**")}) {
    require_opens_whole(stored / name);
    const Sandbox box;
    REQUIRE(box.culab({"report", stored / name, "--out", "out"}).code == 0);
    CHECK_CONTAINS(box.read("out/report.md"), part);
  }
}

TEST_CASE("release 3's journal opens with its verdicts") {
  Run run = load_results(stored / "journal.jsonl");
  judge(run);
  REQUIRE(run.results.size() == 4);
  CHECK((run.partial && row(run, "good").verified && row(run, "good").seconds));
  CHECK(has_finding(row(run, "once"), FindingKind::not_repeatable));
  CHECK((row(run, "crash").status == Status::crashed && row(run, "crash").expected));
  CHECK(row(run, "sleep").status == Status::ok);
}
