// For the worker and the runner. The injected library does without the model.
#pragma once

#include "model/kernel.hpp"
#include "trace/record.hpp"

namespace culab {

inline Kernel kernel_of(const Record& record, const char* mangled) {
  const auto &grid = record.grid, &block = record.block;
  return {.name = short_kernel_name(mangled),
          .grid = format_shape(grid[0], grid[1], grid[2]),
          .block = format_shape(block[0], block[1], block[2]),
          .registers = record.registers,
          .shared_bytes = record.shared_bytes,
          .blocks = 1.0 * grid[0] * grid[1] * grid[2],
          .threads = block[0] * block[1] * block[2],
          .local_bytes = record.local_bytes,
          .seconds = record.end > record.start
                         ? static_cast<double>(record.end - record.start) * 1e-9
                         : 0};
}

/// Gives it all but its name and time from another of its launches.
inline void take_shape(Kernel& kernel, const Record& launch) {
  Kernel shaped = kernel_of(launch, "");
  shaped.name = kernel.name;
  shaped.seconds = kernel.seconds;
  kernel = shaped;
}

}  // namespace culab
