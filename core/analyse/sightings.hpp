// Groups an experiment's findings, so that each is told once for all the rows that have it.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// A finding, and the rows that have one of its kind at its line. The first has this very one.
struct Sighting {
  const Finding* finding;
  std::vector<const Result*> rows;
};

/// The worst first, up to a limit.
std::vector<Sighting> distinct_findings(const View& view);

}  // namespace culab
