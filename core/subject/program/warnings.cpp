#include "subject/program/warnings.hpp"

#include <algorithm>

#include "passes/source.hpp"

namespace culab {
namespace {

constexpr const char* format_remedy =
    "Match the format to the arguments: %p for a pointer, %zu for a size_t, %f for a double.";

/// The warnings that mean wrong results, by a mark that stands in them. nvcc numbers its own.
const std::vector<std::pair<std::string_view, const char*>> remedies{
    {"#181-D", format_remedy},
    {"#224-D", format_remedy},
    {"#225-D", format_remedy},
    {"[-Wformat=]", format_remedy},
    {"#549-D", "Give the variable a value first."},
    {"#940-D", "Return a value on every path."},
    {"#117-D", "Return a value on every path."},
    {"[-Wreturn-type]", "Return a value on every path."},
    {"#20011-D", "Mark the function that is called as __device__ too."},
    {"#20014-D", "Mark the function that is called as __device__ too."},
    {"#20091-D", "On the host, reach it with cudaMemcpyFromSymbol."},
    {"#20092-D", "On the host, reach it with cudaMemcpyToSymbol."},
    {"#175-D", "Keep the index within the array."},
    {"#39-D", "Do not divide by zero."},
    {"#1056-D", "A local variable ends with its function; return its value."},
    {"multi-line comment", "The comment hides the next line. Take the backslash from its end."},
};

/// Such as %d for a size_t or %ld for an int64_t, which print small values rightly.
bool mixes_only_integers(const std::string& text) {
  return contains(text, "type") && !contains(text, "*") && !contains(text, "double") &&
         !contains(text, "float") && (contains(text, "int") || contains(text, "long"));
}

}  // namespace

std::vector<Finding> read_compiler_warnings(const std::string& printed, const os::Path& folder) {
  std::vector<Finding> findings;
  for (const std::string& text : split(printed, '\n')) {
    // "fill.cu(12): warning #181-D: ..." or "fill.cu:12:5: warning: ... [-Wformat=]".
    const std::size_t mark = text.find(": warning");
    if (mark == std::string::npos || mark == 0) continue;
    const std::size_t digits = text[mark - 1] == ')' ? text.rfind('(', mark) : text.find(':');
    const os::Path file = folder / text.substr(0, digits);
    const int line = std::atoi(&text[digits + 1]);
    if (line < 1 || !is_users_source(file)) continue;

    const auto known = std::ranges::find_if(
        remedies, [&](const auto& remedy) { return contains(text, remedy.first); });
    const std::string words = trimmed(text.substr(text.find(':', mark + 1) + 1));
    const bool harmful =
        known != remedies.end() && !(known->second == format_remedy && mixes_only_integers(words));
    const auto same_line = [&](const Finding& other) {
      return other.file == file.filename() && other.line == line &&
             (other.severity == Severity::warning || !harmful);
    };
    if (std::ranges::any_of(findings, same_line)) continue;
    findings.push_back({FindingKind::compiler_warning, harmful ? Severity::warning : Severity::note,
                        "The compiler warns: " + words + ".",
                        known != remedies.end() ? known->second : "", Origin::compiler,
                        file.filename(), line, quote_line(file, line)});
  }
  return findings;
}

}  // namespace culab
