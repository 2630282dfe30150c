// A problem in KernelBench's format, whose solutions are its variants.
#pragma once

#include "subject/plugin/plugin_kind.hpp"

namespace culab {

config::SubjectKind problem_kind(const FindPlugin& find_plugin);

}  // namespace culab
