#include "model/source_line.hpp"

#include <algorithm>
#include <utility>

namespace culab {
namespace {

constexpr int lines_before = 3, lines_after = 2;

bool is_blank(const std::string& line) {
  return trimmed(line).empty();
}

Excerpt excerpt_around(const Strings& lines, int line) {
  int first = std::max(1, line - lines_before);
  int last = std::min(static_cast<int>(lines.size()), line + lines_after);
  while (first < line && is_blank(lines[first - 1])) ++first;
  while (last > line && is_blank(lines[last - 1])) --last;

  Excerpt excerpt{first, {lines.begin() + first - 1, lines.begin() + last}};
  std::size_t indent = std::string::npos;
  for (std::string& text : excerpt.lines) {
    text.erase(text.find_last_not_of(" \t\r") + 1);
    indent = std::min(indent, text.find_first_not_of(" \t"));
  }
  for (std::string& text : excerpt.lines)
    text = shortened(text.erase(0, indent), most_quoted_bytes);
  return excerpt;
}

}  // namespace

SourceLine quote_from(const Strings& lines, const std::string& file, int line) {
  if (line < 1 || std::cmp_greater(line, lines.size())) return {file, line};
  return {file, line, shortened(trimmed(lines[line - 1]), most_quoted_bytes),
          excerpt_around(lines, line)};
}

}  // namespace culab
