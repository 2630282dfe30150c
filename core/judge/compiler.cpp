// What the compiler said of the code, and how it was built.

#include "judge/rules.hpp"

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

Findings find_compiler_warnings(const Evidence& evidence) {
  if (!evidence.program) return {};
  Findings findings;
  for (const CompilerWarning& warning : evidence.program->compiler_warnings) {
    const SourceLine& place = warning.place;
    const auto known = std::ranges::find_if(
        remedies, [&](const auto& remedy) { return contains(warning.text, remedy.first); });
    const std::string words = trimmed(warning.text.substr(warning.text.find(':') + 1));
    const bool harmful =
        known != remedies.end() && !(known->second == format_remedy && mixes_only_integers(words));
    const auto same_line = [&](const Finding& other) {
      return other.file == place.file && other.line == place.line &&
             (other.severity == Severity::warning || !harmful);
    };
    if (std::ranges::any_of(findings, same_line)) continue;
    findings.push_back({FindingKind::compiler_warning, harmful ? Severity::warning : Severity::note,
                        "The compiler warns: " + words + ".",
                        known != remedies.end() ? known->second : "", Origin::compiler, place.file,
                        place.line, place.source});
  }
  return findings;
}

Findings find_debug_build(const Standing& standing) {
  if (!standing.experiment.subject.build.debug || !standing.row.seconds) return {};
  return {{FindingKind::debug_build, Severity::warning,
           "A debug build was timed, which can be many times slower.",
           "Build with -O3 and without -G. -lineinfo gives lines and costs nothing.",
           Origin::compiler}};
}

}  // namespace culab
