// The notes that say why a kernel is slow.
#pragma once

#include "model/run.hpp"

namespace culab {

/// Replaces those made before. They come from its counters or, without those, from its shape. The
/// result's cause must have been derived.
void derive_kernel_notes(Result& result, const Card& card);

}  // namespace culab
