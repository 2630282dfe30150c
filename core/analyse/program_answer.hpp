// The sentences that open the report on an experiment's programs.
#pragma once

#include "analyse/answer.hpp"

namespace culab {

/// The answer of an experiment that runs programs: for each, the worst that was found, or its
/// times.
std::string answer_for_programs(const View& view, const Style& style);

}  // namespace culab
