// The example reports are golden files. After a deliberate change to reports, draw them again:
//   for folder in reports/examples/*/; do ./lab report "$folder"; done

#include "judge/judge.hpp"
#include "report/report.hpp"
#include "store/journal.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("each example report is what its results draw today") {
  int examples = 0;
  for (const auto& example :
       std::filesystem::directory_iterator(source_folder / "reports/examples")) {
    const os::Path& folder = example.path();
    Run run = load_results(folder);
    judge(run);
    const Files drawn = render_report(run);
    for (const auto& [name, text] : drawn) {
      INFO(folder / name);
      CHECK(os::read_file(folder / name) == text);
    }
    std::error_code no_charts;
    for (const auto& chart : std::filesystem::directory_iterator(folder / "charts", no_charts)) {
      INFO(chart.path());
      CHECK(drawn.contains("charts" / chart.path().filename()));
    }
    ++examples;
  }
  CHECK(examples >= 9);
}
