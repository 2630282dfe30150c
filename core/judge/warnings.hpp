// Doubts about how a time was measured.
#pragma once

#include "analyse/view.hpp"

namespace culab {

/// Noise is mentioned only if it could change a conclusion. `one_case` holds the row and its
/// rivals.
/// Two kinds of finding, which must have been derived, are among them too, as in version 1. `card`
/// is null for a host variant.
Strings find_warnings(const Result& result, Rows one_case, const Experiment& experiment,
                      const Card* card);

}  // namespace culab
