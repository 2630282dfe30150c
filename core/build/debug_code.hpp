// Tells a debug build from its binary, so that it does not matter how -G reached nvcc.
#pragma once

#include <string_view>

namespace culab {

/// Whether the bytes of an executable hold GPU code that was compiled with -G, and so was not
/// optimised. Neither -lineinfo nor `-G -dopt on` counts.
bool has_debug_code(std::string_view executable);

}  // namespace culab
