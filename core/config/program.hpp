// The keys of an experiment that runs programs.
#pragma once

#include "config/read.hpp"
#include "model/plan.hpp"

namespace culab::config {

/// The keys that a plugin does not take.
const Strings& program_keys();

/// Sets the step's program, and describes it as a plugin: a variant for each file, and parameters
/// of the types that their values suggest.
void read_program(const Section& experiment, const std::vector<Entry>& overrides, Step& step,
                  Mistakes& mistakes);

/// A program's parameters have no defaults, so each case must set them all.
void check_all_set(const Node& experiment, const Step& step, Mistakes& mistakes);

}  // namespace culab::config
