// What, besides its parameters, decides the inputs of a case.
#pragma once

#include <cstdint>
#include <string>

#include "base/names.hpp"

namespace culab {

/// What is made of a buffer's random numbers. docs/probes.md describes each.
CULAB_NAMED_ENUM(ValuePattern, drawn, large, negative, zero_rows, large_mean, very_negative,
                 row_scales, ties, masks, both_signs, varied, strided, unknown);

/// What a buffer with the pattern has.
inline std::string describe_pattern(ValuePattern pattern) {
  return std::string(words("the values that were drawn", "large values", "only negative values",
                           "rows of zeros", "a large mean", "values far below zero",
                           "rows at very different scales", "many equal values", "masks of -inf",
                           "values of both signs", "values that differ from each other",
                           "a transposed layout", "other values")
                         .at(static_cast<std::size_t>(pattern)));
}

struct Inputs {
  std::int64_t seed = 0;
  std::string buffer;  // The one that gets the pattern.
  ValuePattern pattern = ValuePattern::drawn;
  bool misaligned = false;  // Each buffer starts one element past an aligned address.

  bool operator==(const Inputs&) const = default;
};

}  // namespace culab
