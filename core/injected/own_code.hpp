// Tells the program's own code from the libraries and the interpreter around it.
#pragma once

namespace culab::injected {

/// Whether it is in the executable, and is neither CUDA's static runtime nor Python. The runtime
/// cannot be told in a stripped executable. Always false unless clocks are watched or frozen.
bool is_own_code(const void* code);

}  // namespace culab::injected
