// What a search shows.
#pragma once

#include "analyse/answer.hpp"

namespace culab {

/// The time with the case's own values over the winner's, both from the race.
std::optional<Interval> gain_of(const Tuning& tuning);

/// Whether the race cannot tell the finalist from the winner.
bool is_tied(const Tuning& tuning, const Finalist& finalist);

/// What it costs to get one parameter wrong. It comes from the fastest candidates that differ in
/// nothing else, so that it holds for a search that tried only part of the space.
struct Influence {
  std::string name;
  Value worst;
  double cost = 1;  // The slowest of those, over the fastest.
};

/// Of the parameters that passed with several values, the dearest first.
std::vector<Influence> influences_of(const Tuning& tuning);

/// "Tried 200 of 200 candidates: 3 did not compile."
std::string describe_search(const Tuning& tuning);

/// Sentences that name the winners, or the best so far. Empty if no tuning was asked for.
std::string describe_winners(const View& view, const Style& style);

}  // namespace culab
