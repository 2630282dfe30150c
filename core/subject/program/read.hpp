// The keys of an experiment that runs programs.
#pragma once

#include "config/subject_kind.hpp"
#include "subject/program/program.hpp"

namespace culab::config {

/// `info` gets a variant for each file, and parameters of the types that their values suggest.
Program read_program(const SubjectNode& node, SubjectInfo& info);

}  // namespace culab::config
