// The answer of an experiment that has no times.
#pragma once

#include "analyse/answer.hpp"

namespace culab {

/// Says each observation once, under the parameters that its rows have in common.
std::string describe_observations(const View& view, const Style& style);

}  // namespace culab
