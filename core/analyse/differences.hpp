// What differs between two runs besides their times, as sentences for a comparison.
#pragma once

#include "analyse/compare.hpp"

namespace culab {

/// Why a regression could have gone unseen: the runs did other work, were timed in another way, or
/// are not whole or not exact enough.
Strings find_doubts(const Comparison& comparison);

/// What is worth knowing, but leaves the conclusion alone.
Strings find_lesser_differences(const Comparison& comparison);

}  // namespace culab
