// Names a captured launch's blocks, and gives them the types that are known. None is guessed.
#pragma once

#include "base/files.hpp"
#include "capture/launch.hpp"

namespace culab {

/// From the executable's debug information or, failing that, the kernel's signature. A block that
/// is reached as several types stays of unknown type. `folder` holds the blocks.
void describe_blocks(capture::Launch& launch, const os::Path& folder, const os::Path& executable);

}  // namespace culab
