// Which values of a plain sweep are best.
#pragma once

#include "analyse/answer.hpp"

namespace culab {

/// Among the cases that do the work of `lead`, on its card: the values with which each variant is
/// fastest, if they make a difference to it. Otherwise nothing.
std::string describe_best_values(const View& view, const Result& lead, const Style& style);

}  // namespace culab
