// Probes on a real card. Each plugin in fixtures/fragile has an honest variant and a suspect one.

#include <fmt/format.h>

#include "build/toolkit.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// By plugin, what must be among the findings of its suspect.
using Lessons = std::map<std::string, Strings>;

void check_lessons(const Lessons& lessons, const Strings& flags) {
  need_gpu();
  if (!find_sanitizer()) skip_for_want_of("compute-sanitizer");
  std::string config = "experiments:\n";
  for (const auto& [name, parts] : lessons)
    config += fmt::format("  - {{plugin: {}.cu, measure: {{max_time: 5ms}}}}\n",
                          (source_folder / "tests/fixtures/fragile" / name).string());
  const Sandbox box;
  box.run(config, flags);
  const Run run = box.results();
  REQUIRE(run.results.size() == 2 * lessons.size());
  for (const Result& result : run.results) {
    INFO(result.experiment << "\n" << findings_of(result) << gaps_of(result));
    CHECK(result.verified == (result.variant == "honest"));
    if (result.variant == "honest") {
      CHECK((is_honest(result) && find_required_gap(result) == nullptr));
    } else {
      for (const std::string& part : lessons.at(result.experiment))
        CHECK_CONTAINS(findings_of(result), part);
    }
  }
}

}  // namespace

TEST_CASE("GPU: probes find the size or value that breaks a kernel") {
  check_lessons(
      {{"exp_overflow", {"It is wrong when 'x' has large values"}},
       {"zero_row_scale", {"It is wrong when 'x' has rows of zeros"}},
       {"partial_warp", {"It is wrong when width is not a multiple of 256"}},
       {"shared_reused", {"error: race"}},
       {"tall_grid", {"when rows is above 65,535", "the limit in y and z"}},
       {"wide_loads", {"It crashes when width is not a multiple of 4", "wide_loads.cu:14"}}},
      {});
}

TEST_CASE("GPU: a thorough run finds what needs a misaligned or a huge buffer") {
  check_lessons({{"unaligned_view", {"when its buffers start one element past"}},
                 {"wide_index", {"when rows is above", "overflows 32 bits"}}},
                {"--thorough"});
}
