// One job with one worker process.
#pragma once

#include "execute/executor.hpp"
#include "execute/station.hpp"

namespace culab {

/// Gives the station's worker the job, and follows it to its end or the worker's. A worker that is
/// of no more use is ended.
Attempt follow_job(Station& station, const Job& job);

}  // namespace culab
