// Notices NaN and infinity in what a program printed.
#pragma once

#include "base/files.hpp"
#include "model/incident.hpp"

namespace culab {

/// Words that stand in the program's own file, as in "L-inf norm", are no values.
std::optional<Incident> find_printed_nan(const std::string& printed, const os::Path& program);

}  // namespace culab
