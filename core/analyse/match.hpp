// Which row of an old run stands for which of a new one.
#pragma once

#include "analyse/outline.hpp"

namespace culab {

struct ChangedDefault {
  std::string experiment;
  ParamInfo before, after;
};

std::vector<ChangedDefault> find_changed_defaults(const Run& before, const Run& after);

/// The old twin of each new row, or null. Rows match by experiment, variant and what the config
/// set: a parameter that is at its default on both sides matches even if that has changed. If
/// either run has several cards, they also match by card.
std::vector<const Outline::Row*> match_rows(const Outline& before, const Outline& after);

}  // namespace culab
