// The `charts` key of an experiment.
#pragma once

#include "config/read.hpp"
#include "model/run.hpp"

namespace culab::config {

std::vector<ChartSpec> read_charts(const Node& list, const SubjectInfo& plugin, Mistakes& mistakes);

}  // namespace culab::config
