// Decides whether one run may resume another, or be merged with it.
#pragma once

#include "model/run.hpp"

namespace culab {

/// Whether two runs ask for the same measurements. Their titles, descriptions, questions and Slurm
/// settings may differ.
bool ask_the_same(const Run& left, const Run& right);

}  // namespace culab
