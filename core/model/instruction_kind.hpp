// The kinds of machine instruction that --explain tells apart. The injected library uses this too.
#pragma once

#include "base/names.hpp"

namespace culab {

/// A load or store is of global memory, and a narrow one takes at most 4 bytes for each thread. A
/// conversion is between float and double.
CULAB_NAMED_ENUM(InstructionKind, other, fp32, fp64, conversion, integer, special, mma, wgmma,
                 narrow_load, wide_load, store, shared, atomic, texture);

/// What the code holds, whether or not a sample fell on it.
namespace marks {
constexpr const char* integer_division = "integer_division";
constexpr const char* precise_division = "precise_division";
constexpr const char* precise_root = "precise_root";
constexpr const char* power = "power";
constexpr const char* tma = "tma";
constexpr const char* multicast = "multicast";
constexpr const char* debug = "debug";      // It was built with -G.
constexpr const char* library = "library";  // No line of the user's leads there.
}  // namespace marks

}  // namespace culab
