// A first run may set a variant up, but may not compute the answer for the later ones.
#pragma once

#include "worker/session.hpp"

namespace culab {

/// Fails the variant, or gives it an incident or a suspicion. Nothing that is checked should
/// follow.
void look_for_cached_work(Session& session, VariantState& variant);

}  // namespace culab
