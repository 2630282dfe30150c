// What limits a time. docs/explain.md gives the rules.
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

}  // namespace culab
