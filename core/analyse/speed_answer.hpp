// The part of an answer that says how fast the variants are, and why.
#pragma once

#include <set>

#include "analyse/answer.hpp"

namespace culab {

/// Nothing if no row on that card has a time.
std::string describe_speed(const Run& run, const View& view, const std::string& gpu,
                           const Style& style);

/// The fastest row of each case that had a contest, and each row that the answer leads with.
std::set<const Result*> winning_rows(const Run& run, const View& view);

}  // namespace culab
