// Which git commit the user's sources are from.
#pragma once

#include "model/plugin.hpp"

namespace culab {

/// Notes the commit of the git checkout that holds the plugin's first source, if one does.
void note_revision(Plugin& plugin);

}  // namespace culab
