// What limits a time, and what casts doubt on it. docs/explain.md gives the rules.
#pragma once

#include "model/run.hpp"

namespace culab {

struct Limit {
  Cause cause = Cause::none;
  std::string words;
};

/// The findings of its timing must have been derived.
Limit find_limit(const Result& result, const Card& card);

/// Of those in its census.
std::optional<Kernel> longest_kernel(const Result& result);

/// Two kinds of finding, which must have been derived, are among them too, as in version 1.
/// `card` is null for a host variant.
Strings find_warnings(const Result& result, const Experiment& experiment, const Card* card);

}  // namespace culab
