#include "passes/source.hpp"

#include <utility>

namespace culab {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{4} << 20, most_quoted_bytes = 200;

}  // namespace

Strings read_source(const os::Path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return {};
  return split(os::read_file(path, most_file_bytes), '\n');
}

std::string quote_line(const os::Path& path, int line) {
  const Strings lines = read_source(path);
  if (line < 1 || std::cmp_greater(line, lines.size())) return "";
  return trimmed(lines[line - 1]).substr(0, most_quoted_bytes);
}

}  // namespace culab
