// Chooses the sanitizer's tools for a plugin's variants.
#pragma once

#include "passes/pass.hpp"

namespace culab {

/// Runs the tools that the experiment asks for, those of a thorough check, and memcheck after a
/// memory fault.
std::vector<Evidence> sanitize_variants(Bench& bench);

}  // namespace culab
