// Captures: one launch of a program's kernel, replayed alone beside an edit of it.
#pragma once

#include "config/subject_kind.hpp"

namespace culab {

config::SubjectKind capture_kind();

}  // namespace culab
