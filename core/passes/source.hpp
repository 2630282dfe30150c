// The source files that tools and debug information name.
#pragma once

#include "base/files.hpp"
#include "model/profile.hpp"

namespace culab {

/// Whether it is there, and not foreign.
bool is_users_source(const os::Path& path);

/// Empty if the file is not there.
Strings read_source(const os::Path& path);

/// The place of a line, for a report, with its text if the file has one.
SourceLine quote_line(const os::Path& path, int line);

/// Drops those that have no counters, and quotes the lines of the rest, whose paths may start at
/// `folder`.
void finish_profiles(std::vector<Profile>& profiles, const os::Path& folder = {});

}  // namespace culab
