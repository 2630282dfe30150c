#include "analyse/sightings.hpp"

namespace culab {

std::vector<Sighting> distinct_findings(const View& view) {
  constexpr std::size_t most_distinct = 50;
  std::vector<Sighting> all;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const Result& result : view.rows) {
      for (const Finding& finding : result.findings) {
        if (finding.severity != severity) continue;
        const auto known = std::ranges::find_if(all, [&](const Sighting& sighting) {
          const Finding& other = *sighting.finding;
          return other.kind == finding.kind && other.severity == severity &&
                 other.file == finding.file && other.line == finding.line &&
                 sighting.rows.back() != &result;
        });
        if (known != all.end()) {
          known->rows.push_back(&result);
        } else if (all.size() < most_distinct) {
          all.push_back({&finding, {&result}});
        }
      }
    }
  }
  return all;
}

}  // namespace culab
