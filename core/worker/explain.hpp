// Reads the counters and the hot lines of each variant's longest kernels.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Before the plugin's code is loaded.
void prepare_to_explain();

/// Each variant must have run once. If the machine refuses, the results say why.
void explain_variants(Session& session);

}  // namespace culab
