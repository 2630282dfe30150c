// Has a fresh worker read the counters of variants that have been timed.
#pragma once

#include "model/plan.hpp"

namespace culab {

/// The results are those of one case.
void explain_results(const Step& step, const Params& params, const Strings& environment,
                     std::vector<Result>& results);

}  // namespace culab
