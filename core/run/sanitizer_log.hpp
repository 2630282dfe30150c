// compute-sanitizer's text, as findings in plain words.
#pragma once

#include "model/result.hpp"

namespace culab {

/// Complaints of one kind at one place become one finding, which names the first thread.
std::vector<Finding> read_sanitizer_log(std::string_view log);

/// Why the tool itself failed, or nothing.
std::string sanitizer_problem(std::string_view log);

}  // namespace culab
