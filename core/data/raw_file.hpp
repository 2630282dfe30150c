// Tells a file of raw numbers from one in another format. Any bytes can be read as numbers, so a
// file counts as raw only if its name says so and its contents do not say otherwise.
#pragma once

#include <string_view>

namespace culab {

/// Throws UsageError with the cause and remedy, in a sentence about "it".
void require_raw(std::string_view name, std::string_view contents, std::size_t number_bytes);

}  // namespace culab
