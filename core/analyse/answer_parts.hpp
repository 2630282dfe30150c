// The parts from which answer.cpp puts an experiment's answer together. Each has a file of its own.
#pragma once

#include <set>

#include "analyse/answer.hpp"

namespace culab {

/// The answer of an experiment that runs programs: for each, the worst that was found, or its
/// times.
std::string answer_for_programs(const View& view, const Style& style);

/// Nothing if no row on that card has a time.
std::string describe_speed(const Run& run, const View& view, const std::string& gpu,
                           const Style& style);

/// Null unless at least two have a time.
const Result* fastest_in(Rows one_case);

/// The fastest row of each case that had a contest, and each row that the answer leads with.
std::set<const Result*> winning_rows(const Run& run, const View& view);

/// Among the cases that do the work of `lead`, on its card: the values with which each variant is
/// fastest, if they make a difference to it. Otherwise nothing.
std::string describe_best_values(const View& view, const Result& lead, const Style& style);

/// A sentence and a space, or nothing if fewer than two cases on that card had a contest.
std::string describe_overview(const View& view, const std::string& gpu, const Style& style);

/// Says each observation once, under the parameters that its rows have in common.
std::string describe_observations(const View& view, const Style& style);

}  // namespace culab
