// Digests, which change when the bytes do. They are no proof against forgery.
#pragma once

#include "base/files.hpp"

namespace culab {

/// "xxh3-" and sixteen hexadecimal digits. Those of results in format 1 are of another algorithm.
std::string digest(std::string_view bytes);

/// The same, of a file of any size. Throws std::system_error.
std::string digest_file(const os::Path& path);

/// Only so many of its digits, to tell a few things apart.
std::string short_digest(std::string_view bytes, std::size_t digits);

}  // namespace culab
