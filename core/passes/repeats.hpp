// Times variants again in further processes, since one process hides the spread between them.
#pragma once

#include "execute/supervisor.hpp"

namespace culab {

/// The results are those of the job's first process. Each that has a time gets that of them all.
void repeat_in_fresh_workers(Supervisor& supervisor, const Step& step, Job job,
                             std::vector<Result>& results);

}  // namespace culab
