#include "analyse/sightings.hpp"

namespace culab {

bool has_figures_of_its_row(const Finding& finding) {
  return finding.origin == Origin::timing && finding.kind != FindingKind::unsteady_time;
}

std::vector<Sighting> distinct_findings(const View& view) {
  std::vector<Sighting> all;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const Result& result : view.rows) {
      for (const Finding& finding : result.findings) {
        if (finding.severity != severity) continue;
        const auto known = std::ranges::find_if(all, [&](const Sighting& sighting) {
          const Finding& other = *sighting.finding;
          const bool says_the_same = has_figures_of_its_row(finding)
                                         ? sighting.rows.back()->variant == result.variant
                                         : finding.line > 0 || other.message == finding.message;
          return other.kind == finding.kind && other.severity == severity && says_the_same &&
                 other.file == finding.file && other.line == finding.line &&
                 other.command == finding.command && sighting.rows.back() != &result;
        });
        if (known != all.end()) {
          known->rows.push_back(&result);
          if (has_figures_of_its_row(finding)) known->finding = &finding;
        } else if (all.size() < most_distinct) {
          all.push_back({&finding, {&result}});
        }
      }
    }
  }
  return all;
}

}  // namespace culab
