// A place in the code that a report can point to.
#pragma once

#include <string>
#include <tuple>

#include "base/text.hpp"

namespace culab {

/// A few lines in a row, without the indent that they share.
struct Excerpt {
  int first_line = 0;
  Strings lines;

  bool operator==(const Excerpt&) const = default;
};

/// A line of the user's own source. All empty if it is not known.
struct SourceLine {
  std::string file;  // Without its folder.
  int line = 0;
  std::string source;
  Excerpt excerpt;  // The line with its neighbours.

  // nvcc 12.1 takes a defaulted <=> for constexpr, which that of GCC 11's strings is not.
  bool operator==(const SourceLine&) const = default;
  auto operator<=>(const SourceLine& other) const {
    return std::tie(file, line, source) <=> std::tie(other.file, other.line, other.source);
  }
};

constexpr std::size_t most_quoted_bytes = 200;  // Of one line.

/// `lines` are all those of the file. The place has no text if they do not reach `line`.
SourceLine quote_from(const Strings& lines, const std::string& file, int line);

}  // namespace culab
