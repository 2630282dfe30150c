// To YAML, [1,000, 2,500] is four items.
#pragma once

#include "config/node.hpp"

namespace culab::config {

/// Throws a Mistake if a comma of the list looks meant to group thousands or, where `fractions` are
/// allowed, as a decimal point. [64,128,256] and [64,128, 256] pass, as three items each.
void refuse_commas_in_numbers(const Node& list, bool fractions);

}  // namespace culab::config
