// Reads the compilers' warnings, with their lines.

#include "passes/source.hpp"
#include "subject/program/parts.hpp"

namespace culab {

std::vector<CompilerWarning> read_compiler_warnings(const std::string& printed,
                                                    const os::Path& folder) {
  constexpr std::size_t most_warnings = 100;
  std::vector<CompilerWarning> warnings;
  Strings seen;  // nvcc repeats each for every architecture.
  for (const std::string& text : split(printed, '\n')) {
    // "fill.cu(12): warning #181-D: ..." or "fill.cu:12:5: warning: ... [-Wformat=]".
    const std::size_t mark = text.find(": warning");
    if (mark == std::string::npos || mark == 0) continue;
    const std::size_t digits = text[mark - 1] == ')' ? text.rfind('(', mark) : text.find(':');
    const os::Path file = folder / text.substr(0, digits);
    const int line = std::atoi(&text[digits + 1]);
    if (line < 1 || !is_users_source(file) || has(seen, text)) continue;
    seen.push_back(text);
    warnings.push_back({quote_line(file, line), text.substr(mark + 2)});
    if (warnings.size() == most_warnings) break;
  }
  return warnings;
}

}  // namespace culab
