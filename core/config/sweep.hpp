// From `params`, `cases` and --set to the cases of an experiment.
#pragma once

#include "config/read.hpp"
#include "model/plan.hpp"

namespace culab::config {

/// One value, a list or a range.
Axis read_axis(const Node& node, const ParamInfo& param, Mistakes& mistakes);

/// `overrides` that the plugin has no parameter for are passed over.
Sweep read_sweep(const Section& experiment, const SubjectInfo& plugin,
                 const std::vector<Entry>& overrides, Mistakes& mistakes);

}  // namespace culab::config
