// compute-sanitizer's text, as complaints in plain words.
#pragma once

#include "model/diagnosis.hpp"

namespace culab {

/// Complaints of one kind at one place become one complaint, which names the first thread.
std::vector<Complaint> read_sanitizer_log(std::string_view log);

/// Why the tool itself failed, or nothing.
std::string sanitizer_problem(std::string_view log);

}  // namespace culab
