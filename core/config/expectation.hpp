// Reads the items of an experiment's `expect` and `accept`.
#pragma once

#include "config/read.hpp"
#include "model/plan.hpp"

namespace culab::config {

Expectation read_expectation(const Node& node, const Experiment& experiment, Mistakes& mistakes);

/// How many results the expectation covers.
std::size_t count_rows(const Expectation& expectation, const Step& step);

/// An item of `accept`.
Acceptance read_acceptance(const Node& node, const Experiment& experiment, Mistakes& mistakes);

}  // namespace culab::config
