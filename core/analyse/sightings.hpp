// Groups an experiment's findings, so that each is told once for all the rows that have it.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// Such a finding is told once for each variant, with the figures of its last row: in a sweep, the
/// largest as a rule.
bool has_figures_of_its_row(const Finding& finding);

/// A finding, and the rows that have one of its kind at its line or else in its words.
struct Sighting {
  const Finding* finding;
  std::vector<const Result*> rows;
};

constexpr std::size_t most_distinct = 50;

/// The worst first, up to that many.
std::vector<Sighting> distinct_findings(const View& view);

}  // namespace culab
