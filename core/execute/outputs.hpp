// What a run of a program leaves behind.
#pragma once

#include <map>
#include <string>

namespace culab {

/// The bytes of each thing, by its name: one of the three below, or the path of a file. What is too
/// large to keep has its digest in their place.
using Outputs = std::map<std::string, std::string>;

constexpr const char* standard_output = "stdout";
constexpr const char* standard_error = "stderr";
constexpr const char* exit_status = "exit status";

}  // namespace culab
