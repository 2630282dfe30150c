// For a thorough check, verifies each variant in a process where nothing else has run.
#pragma once

#include "passes/pass.hpp"

namespace culab {

std::vector<Evidence> verify_alone(Bench& bench);

}  // namespace culab
