// Which variant wins which cases, since one case cannot speak for a sweep.
#pragma once

#include "analyse/answer.hpp"

namespace culab {

/// A sentence and a space, or nothing if fewer than two cases on that card had a contest.
std::string describe_overview(const View& view, const std::string& gpu, const Style& style);

}  // namespace culab
