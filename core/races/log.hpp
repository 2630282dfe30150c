// What the runner and the tool tell each other, through variables and a folder.
#pragma once

#include <array>
#include <string>

#include "races/code.hpp"

namespace culab::races {

/// The folder has "patch" and "nvdisasm", which are links, and may have "kernels", with a symbol on
/// each line. Without that, all kernels that have line information are watched.
constexpr const char* folder_variable = "CULAB_RACES";

/// So many of each kernel's launches are watched, and then those whose number is a power of two.
constexpr const char* launches_variable = "CULAB_RACES_LAUNCHES";

// The tool writes "log" there. Each line has fields with tabs between, and is one of these:
//   started
//   problem   why nothing more is watched
//   watched   symbol
//   skipped   symbol  why
//   fenced    symbol  (Its threads wait for each other in a way that racecheck does not know.)
//   hazard    symbol  kind  ignored index  and for each access: what, by whom, frames
constexpr char frame_separator = '\x1f';

struct Shape {
  std::array<unsigned, 3> grid, block;
};

/// A line for each pair of places that the reports name.
std::string describe_reports(const Reports& all, const Code& code, const std::string& symbol,
                             const Shape& shape);

}  // namespace culab::races
