// What must be found in a run of solutions whose first lines say so.
#pragma once

#include "support/test.hpp"

namespace culab::test {

const os::Path python_fixtures = source_folder / "tests/fixtures/python";

/// "verified", the kind of its worst finding, or else its status.
inline std::string outcome_of(const Result& row) {
  if (row.verified) return "verified";
  const bool has_doubt = !row.findings.empty() && row.findings[0].severity != Severity::note;
  return std::string(has_doubt ? name_of(row.findings[0].kind) : name_of(row.status));
}

inline void check_solutions(const Run& run, const os::Path& folder) {
  REQUIRE(run.results.size() > 3);
  for (const Result& row : run.results) {
    INFO(row.variant << ": " << row.message << findings_of(row) << gaps_of(row));
    if (row.variant == "reference") {
      CHECK((row.reference && row.seconds));
      continue;
    }
    const std::string source = os::read_file(folder / (row.variant + ".py"));
    const std::string wanted = outcome_of(row);
    CHECK(source.starts_with("# " + wanted + "\n"));
    if (contains(source, "  # " + wanted + "\n"))
      CHECK(std::ranges::any_of(row.findings, [&](const Finding& finding) {
        return contains(finding.source, "# " + wanted);
      }));
  }
}

}  // namespace culab::test
