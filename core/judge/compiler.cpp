// What the compiler said of the code, and how it was built.

#include <fmt/format.h>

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
    {"#20091-D", "On the host, read it with cudaMemcpyFromSymbol."},
    {"#20092-D", "On the host, write it with cudaMemcpyToSymbol."},
    {"#175-D", "Keep the index within the array."},
    {"#39-D", "Do not divide by zero."},
    {"#1056-D", "A local variable ends with its function; return its value."},
    {"multi-line comment", "The comment hides the next line. Remove the backslash from its end."},
};

/// The warnings about style, which say nothing of what the program does.
constexpr auto style_marks = words(
    // Something is never used or reached.
    "#177-D", "#550-D", "#111-D", "#128-D", "[-Wunused-variable]", "[-Wunused-but-set-",
    "[-Wunused-function]", "[-Wunused-parameter]",
    // It is old, and still works. That includes a string literal as a char*.
    "#2464-D", "#1215-D", "#1444-D", "[-Wwrite-strings]", "[-Wdeprecated", "[-Wimplicit-int]",
    "[-Wregister]",
    // A __shared__ object's constructor is not run, which is how cuda::barrier is meant to be used.
    "#20054-D",
    // __host__ or __device__ on a defaulted function, and a comment's start inside a comment.
    "#20012-D", "#9-D", "within comment");

/// Such as %d for a size_t or %ld for an int64_t, which print small values rightly.
bool mixes_only_integers(const std::string& text) {
  return contains(text, "type") && !contains(text, "*") && !contains(text, "double") &&
         !contains(text, "float") && (contains(text, "int") || contains(text, "long"));
}

std::optional<Finding> judge_warning(const CompilerWarning& warning) {
  const auto is_marked = [&](std::string_view mark) { return contains(warning.text, mark); };
  if (std::ranges::any_of(style_marks, is_marked)) return std::nullopt;
  const auto known =
      std::ranges::find_if(remedies, [&](const auto& remedy) { return is_marked(remedy.first); });
  const std::string text = trimmed(warning.text.substr(warning.text.find(':') + 1));
  const bool harmful =
      known != remedies.end() && !(known->second == format_remedy && mixes_only_integers(text));
  Finding finding = finding_at(
      warning.place, FindingKind::compiler_warning, harmful ? Severity::warning : Severity::note,
      "The compiler warns: " + text + ".", known != remedies.end() ? known->second : "");
  finding.origin = Origin::compiler;
  return finding;
}

/// "#68-D" or "[-Woverflow]". A warning with neither is a kind of its own.
std::string kind_of_warning(const std::string& text) {
  if (text.starts_with("warning #")) return text.substr(0, text.find(':'));
  const std::size_t flag = text.rfind("[-W");
  return flag == std::string::npos ? text : text.substr(flag);
}

/// A finding, and the other lines that it stands for.
struct WarningGroup {
  std::string key;
  Finding finding;
  Strings other_places;
};

std::string name_other_places(Strings places) {
  constexpr std::size_t most_named = 5;
  if (places.empty()) return "";
  if (const std::size_t count = places.size(); count > most_named) {
    places.resize(most_named);
    places.push_back(count_of(count - most_named, "other line"));
  }
  return fmt::format(" It gives the same kind of warning at {}.", listed(places));
}

}  // namespace

Findings find_compiler_warnings(const Evidence& evidence) {
  if (!evidence.program) return {};
  std::vector<WarningGroup> groups;
  std::map<std::string, Severity> told;  // By place, since both compilers may warn of one mistake.
  for (const CompilerWarning& warning : evidence.program->compiler_warnings) {
    const std::optional<Finding> finding = judge_warning(warning);
    if (!finding) continue;
    const std::string place = format_place(warning.place);
    if (told.contains(place) && told[place] <= finding->severity) continue;
    told[place] = finding->severity;

    // Each text that means wrong results is worth reading. Of the rest, one of each kind is enough.
    const std::string key =
        finding->severity == Severity::warning ? finding->message : kind_of_warning(warning.text);
    const auto group = std::ranges::find(groups, key, &WarningGroup::key);
    if (group == groups.end()) {
      groups.push_back({key, *finding});
    } else {
      group->other_places.push_back(place);
    }
  }
  Findings findings;
  for (const WarningGroup& group : groups)
    findings.emplace_back(group.finding).message += name_other_places(group.other_places);
  return findings;
}

}  // namespace culab
