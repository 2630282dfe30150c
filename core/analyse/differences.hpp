// The steps of a comparison: which rows of two runs are twins, and what else differs between them.
#pragma once

#include "analyse/compare.hpp"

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

/// Why a regression could have gone unseen: the runs did other work, were timed in another way, or
/// are not whole or not exact enough.
Strings find_doubts(const Comparison& comparison);

/// The part of those that is about the checks: what they newly found, and where they were eased.
void doubt_checks(const Comparison& comparison, Strings& doubts);

/// What is worth knowing, but leaves the conclusion alone.
Strings find_lesser_differences(const Comparison& comparison);

}  // namespace culab
