// The `tune` key of an experiment.
#pragma once

#include "config/read.hpp"
#include "model/plan.hpp"

namespace culab::config {

/// The step has its variants and its sweep. `overrides` replace the values that `over` lists.
void read_tune(const Node& node, const std::vector<Entry>& overrides, Step& step,
               Mistakes& mistakes);

/// Those that are for the sweep, and not for a parameter that the experiment tunes.
std::vector<Entry> without_tuned(std::vector<Entry> overrides, const Section& experiment);

}  // namespace culab::config
