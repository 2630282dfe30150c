// A place in the code that a report can point to.
#pragma once

#include <string>
#include <tuple>

namespace culab {

/// A line of the user's own source. All empty if it is not known.
struct SourceLine {
  std::string file;  // Without its folder.
  int line = 0;
  std::string source;

  // nvcc 12.1 takes a defaulted <=> for constexpr, which that of GCC 11's strings is not.
  bool operator==(const SourceLine&) const = default;
  auto operator<=>(const SourceLine& other) const {
    return std::tie(file, line, source) <=> std::tie(other.file, other.line, other.source);
  }
};

}  // namespace culab
