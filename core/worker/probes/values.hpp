// Makes other values of an input's own, before the plugin computes its expected values from them.
#pragma once

#include "model/glimpse.hpp"
#include "model/inputs.hpp"
#include "worker/memory/buffer.hpp"

namespace culab {

/// Changes the host's copy. Throws a Failure that skips if the new values would not fit the
/// buffer's type, or the range that the plugin has declared for it.
void apply_pattern(const Buffer& buffer, ValuePattern pattern);

/// Changes the host's copy. Equal values stay equal, and zeros and infinities stay as they are.
void apply_nudge(const Buffer& buffer, const Nudge& nudge);

}  // namespace culab
