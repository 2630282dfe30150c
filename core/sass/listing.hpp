// The instructions of a function, from nvdisasm's listing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culab::sass {

/// "path:line" for each level of inlining, innermost first.
using Frames = std::vector<std::string>;

struct Instruction {
  std::string opcode;  // "LDG"
  std::string text;    // "LDG.E.STRONG.GPU R2, [R4.64] ;"
  bool conditional = false;
  Frames frames;
  int target = -1;      // Of a branch or call within the function.
  std::string routine;  // The label of the subroutine that it is in, if any.

  [[nodiscard]] bool is(auto... opcodes) const { return ((opcode == opcodes) || ...); }
  [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != text.npos; }
};

/// With the subroutines that follow it. Empty if the listing lacks the function.
std::vector<Instruction> read_instructions(std::string_view listing, const std::string& symbol);

/// What lies between `start` and `end`. Empty without `start`.
std::string between(const std::string& text, std::string_view start, std::string_view end);

}  // namespace culab::sass
