// What every build with nvcc needs, and the cache that holds them.
#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace culab {

std::vector<int> known_architectures(const os::Path& nvcc);

/// nvcc runs its steps through a shell, and quotes paths but not every flag. Throws UsageError if
/// the text holds any of `special`.
void refuse_for_shell(const std::string& text, std::string_view special);

/// A build may be in use for as long as a sweep takes, so only those of long ago are removed.
void remove_old_builds(const os::Path& entry);

/// Where builds are kept. Throws UsageError if there is no such place.
os::Path cache_folder();

/// Reads "~/lib" and "-I~/include", which is also how a report gives them.
std::string with_home(std::string text);

/// The requested flags, after each default that they do not replace. `cards` and
/// `known` are architectures by number: those to build for, and those that nvcc lists. Throws
/// UsageError if every card is too old for it.
Strings choose_flags(const Strings& requested, const std::vector<int>& cards,
                     const std::vector<int>& known);

/// Without those that choose an architecture.
Strings without_architecture(const Strings& flags);

/// "-lcublas" for a name, and a path as it is.
Strings link_flags(const Strings& libraries);

bool gives_standard(const Strings& flags);

}  // namespace culab
