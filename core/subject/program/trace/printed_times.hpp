// Whether a program's output shows what a timer read.
#pragma once

#include <string_view>

namespace culab {

/// Whether the text gives this time, in any usual unit and to at least two digits.
bool shows_time(std::string_view text, double seconds);

/// Whether it has a word that goes with a time or a rate.
bool speaks_of_time(std::string_view text);

}  // namespace culab
