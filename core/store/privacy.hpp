// Results are made to be shared, so the user's home path is kept out of them.
#pragma once

#include "model/result.hpp"

namespace culab {

/// Writes ~ for the home folder.
void remove_home(std::string& text);
void remove_home(Result& result);

}  // namespace culab
