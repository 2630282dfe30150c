// Advice that fits what a kernel already does.
#pragma once

#include "model/run.hpp"

namespace culab {

/// For a kernel without waste that multiplies and adds what it has loaded, as a matrix product
/// does. Empty for any other.
std::string next_step_for(const Profile& profile, const Card& card);

}  // namespace culab
