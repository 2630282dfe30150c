// Tells a fault from rounding. A plugin's tolerance was chosen for its measured case, and honest
// code may exceed it on other sizes and values. docs/probes.md gives the rules.
#pragma once

#include <functional>

#include "model/glimpse.hpp"

namespace culab {

/// The expected value that the nudge watches. Nothing if it could not be had.
using NudgedValue = std::function<std::optional<double>(const Nudge&)>;

/// Of an output of the probe that was not within its tolerance. `usual` is how near the same
/// variant came on ordinary values. In doubt, the answer is yes.
bool may_be_rounding(const Glimpse& glimpse, const Accuracy& output,
                     const std::vector<Accuracy>& usual, const NudgedValue& nudged_value);

}  // namespace culab
