// The `slurm` key of a config.
#pragma once

#include "config/read.hpp"
#include "model/plan.hpp"

namespace culab::config {

/// The plan's experiments tell whether a GPU is needed.
SlurmSettings read_slurm(const Node& node, const Plan& plan, Mistakes& mistakes);

}  // namespace culab::config
