// The data that a plugin loads from the files that its parameters name.
#pragma once

#include <culab/abi.h>

#include "data/array_file.hpp"
#include "model/protocol.hpp"

namespace culab {

/// `spec` gives the type of its elements. Throws a Failure that names the file.
ArrayData load_array(const Job& job, const Param& param, const culab_array& spec);

}  // namespace culab
