// Which cases a shard runs.
#pragma once

#include "model/plan.hpp"

namespace culab {

/// In ascending order. `earlier` is the number of cases in the experiments before this one. However
/// they are dealt, a shard gets as many as `Shard::share_of` says.
std::vector<std::size_t> deal(const Step& step, std::size_t earlier, Shard shard);

}  // namespace culab
