#include "program/statement.hpp"

#include <algorithm>
#include <utility>

namespace culab {
namespace {

constexpr int most_lines_of_a_call = 8;

/// The first lines, with spaces for comments and literals, and ";" for each directive.
std::string bare_code(const Strings& source, int lines) {
  std::string text;
  bool in_directive = false;
  for (int index = 0; index < lines; ++index) {
    const std::string line = trimmed(source[index]);
    in_directive |= line.starts_with('#');
    text += (in_directive ? ";" : line) + "\n";
    in_directive &= line.ends_with('\\');
  }

  const auto blank = [&](std::size_t from, std::size_t to) {
    for (; from < std::min(to, text.size()); ++from) text[from] = text[from] == '\n' ? '\n' : ' ';
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "//") == 0) blank(at, text.find('\n', at));
    if (text.compare(at, 2, "/*") == 0)
      blank(at, std::min(text.find("*/", at + 2), text.size()) + 2);
    if (text[at] != '"') continue;
    std::size_t end = at + 1;
    while (end < text.size() && text[end] != '"' && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    blank(at, end + 1);
  }
  return text;
}

bool starts_statement(const std::string& code_before) {
  std::string before = trimmed(code_before);
  if (before.ends_with("::")) before = trimmed(before.substr(0, before.size() - 2));
  if (before.ends_with("void)")) return false;  // Its author has thought about it.
  return before.empty() || contains(";{})", before.substr(before.size() - 1)) ||
         before.ends_with("else");
}

}  // namespace

std::optional<bool> drops_result(const Strings& source, int line, const std::string& function) {
  if (line < 1 || std::cmp_greater(line, source.size())) return std::nullopt;
  const std::string code = bare_code(source, line);
  const std::size_t call = code.rfind(function);
  if (call == std::string::npos) return std::nullopt;

  const std::size_t line_start = code.rfind('\n', code.size() - 2) + 1;
  const bool ended_before = code.find(';', call) < line_start;
  if (ended_before || std::ranges::count(code.substr(call), '\n') > most_lines_of_a_call)
    return std::nullopt;
  // A line with two such calls does not say which one failed.
  const std::size_t first = std::min(call, code.find(function, line_start));
  return starts_statement(code.substr(0, call)) && starts_statement(code.substr(0, first));
}

}  // namespace culab
