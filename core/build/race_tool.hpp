// Compiles the detector of races in global memory, unless the cache has it already.
#pragma once

#include "base/files.hpp"

namespace culab {

struct RaceTool {
  os::Path library, patch, nvdisasm;
  std::string problem;  // Why there is none, in sentences.
};

RaceTool find_race_tool();

}  // namespace culab
