// From the command line to a plan whose plugins and programs are built.
#pragma once

#include "cli/commands.hpp"
#include "model/plan.hpp"

namespace culab::cli {

/// The plan of the config, program or plugin that the command line names.
Plan load_plan(const Options& options);

}  // namespace culab::cli
