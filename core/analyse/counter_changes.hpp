// Why an edit helped or hurt: the counters that differ between two kernels.
#pragma once

#include "base/text.hpp"
#include "model/counters.hpp"

namespace culab {

/// Such as "instructions fell 3.2×", the largest change first. Small ones are left out.
Strings describe_changes(const Counters& before, const Counters& after);

}  // namespace culab
