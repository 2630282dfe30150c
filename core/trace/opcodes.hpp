// What NVIDIA's machine instructions do. The opcodes are those of Volta to Blackwell.
#pragma once

#include "model/instruction_kind.hpp"
#include "sass/listing.hpp"

namespace culab {

InstructionKind kind_of(const sass::Instruction& instruction);

/// Null if it has none.
const char* mark_of(const sass::Instruction& instruction);

}  // namespace culab
