// Which git commit the user's sources are from.
#pragma once

#include "model/subject.hpp"

namespace culab {

/// Notes the commit of the git checkout that holds the first source, if one does.
void note_revision(const Strings& sources, BuildInfo& build);

}  // namespace culab
