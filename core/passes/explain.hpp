// Has a fresh worker read the counters of variants that have been timed.
#pragma once

#include "model/plan.hpp"
#include "model/protocol.hpp"

namespace culab {

/// The results are those of that job.
void explain_results(const Step& step, Job job, const Strings& environment,
                     std::vector<Result>& results);

}  // namespace culab
