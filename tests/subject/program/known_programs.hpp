// What must be found in a run of fixtures/programs/all.yaml or schedules.yaml.
#pragma once

#include "support/test.hpp"

namespace culab::test {

const os::Path program_fixtures = source_folder / "tests/fixtures/programs";

inline void check_known_programs(const Run& run) {
  REQUIRE(run.results.size() > 10);
  for (const Result& result : run.results) {
    INFO(result.variant << ": " << findings_of(result) << gaps_of(result));
    if (result.experiment == "sound") {
      CHECK(result.status == Status::ok);
      CHECK_FALSE(has_finding(result, Severity::warning));
      continue;
    }
    REQUIRE_FALSE(result.findings.empty());
    const Finding& worst = result.findings[0];
    CHECK_CONTAINS(worst.source, "// " + std::string(name_of(worst.kind)));
    CHECK((worst.kind == FindingKind::leak) == (result.variant == "leak_in_loop"));
    CHECK(is_failure(result.status) == (worst.severity == Severity::error));
    CHECK_FALSE(worst.remedy.empty());
    CHECK((result.program && result.program->trace));
  }
}

}  // namespace culab::test
