#include "program/statement.hpp"

#include <algorithm>
#include <utility>

#include "model/kernel_file.hpp"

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

std::string without_last(const std::string& code, std::size_t letters) {
  return trimmed(code.substr(0, code.size() - letters));
}

/// Empty if the code ends in something else.
std::string last_word(const std::string& code) {
  const auto all = identifiers_in(code);
  return !all.empty() && code.ends_with(all.back().second) ? all.back().second : "";
}

/// What precedes the pair of brackets that ends the code.
std::string before_brackets(const std::string& code, char opening) {
  int depth = 0;
  for (std::size_t at = code.size(); at-- > 0;) {
    if (code[at] == code.back()) ++depth;
    if (code[at] == opening && --depth == 0) return trimmed(code.substr(0, at));
  }
  return "";
}

/// Whether the bracket that ends the code closes the head of an if or a loop, and not a cast.
bool ends_condition(const std::string& code) {
  return has({"if", "constexpr", "for", "while"}, last_word(before_brackets(code, '(')));
}

/// Whether the square bracket that ends the code closes a lambda's captures, and not a size.
bool ends_captures(const std::string& code) {
  const std::string before = before_brackets(code, '[');
  return before.find_last_of("=(,;{") + 1 == before.size() || last_word(before) == "return";
}

bool ends_function_head(const std::string& code) {
  return code.ends_with(')') || has({"const", "noexcept", "override", "mutable"}, last_word(code));
}

/// As "auto f() -> std::vector<int>" does.
bool ends_return_type(const std::string& code) {
  const std::size_t arrow = code.rfind("->");
  return arrow != std::string::npos && code.find_first_of(";,=?(){}", arrow) == std::string::npos &&
         ends_function_head(trimmed(code.substr(0, arrow)));
}

/// Whether a brace after this code opens a block, and not an initializer.
bool precedes_block(const std::string& code) {
  if (code.ends_with('{')) return precedes_block(without_last(code, 1));
  if (code.ends_with(']')) return ends_captures(code);
  return code.empty() || contains(";}:", code.substr(code.size() - 1)) ||
         has({"else", "do", "try"}, last_word(code)) || ends_function_head(code) ||
         ends_return_type(code);
}

/// Whether the colon that ends the code follows a case's label, and is not part of a "?:".
bool ends_label(const std::string& code) {
  const std::string statement = code.substr(code.find_last_of(";{}") + 1);
  const auto names = identifiers_in(statement);
  return !names.empty() && has({"case", "default"}, names[0].second) && !contains(statement, "?");
}

bool starts_statement(const std::string& code_before) {
  std::string before = trimmed(code_before);
  if (before.ends_with("::")) before = without_last(before, 2);
  if (before.ends_with(')')) return ends_condition(before);
  if (before.ends_with('{')) return precedes_block(without_last(before, 1));
  if (before.ends_with(':')) return ends_label(before);
  return before.empty() || before.ends_with(';') || before.ends_with('}') ||
         last_word(before) == "else";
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
