// What must be found in a run of fixtures/causes.cu with --explain.
#pragma once

#include "analyse/causes.hpp"
#include "support/test.hpp"

namespace culab::test {

inline void check_known_causes(const Run& run) {
  REQUIRE(run.results.size() >= 13);
  for (const Result& result : run.results) {
    INFO(result.variant << ": " << result.limit << gaps_of(result));
    CHECK(result.variant.starts_with(name_of(result.cause)));
    REQUIRE(result.profiles.size() == 1);
    CHECK(result.profiles[0].lines.at(0).place.file == "causes.cu");
    CHECK(std::ranges::count(result.findings, Origin::counters, &Finding::origin) ==
          (finding_for(result.cause) ? 1 : 0));
  }
}

}  // namespace culab::test
