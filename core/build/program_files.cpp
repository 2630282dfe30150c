#include "build/program_files.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace culab {
namespace {

bool has_main(const std::string& text) {
  for (std::size_t at = 0; (at = text.find("main", at + 1)) != std::string::npos;) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", at + 4);
    if (contains(" \t\n", text.substr(at - 1, 1)) && next != std::string::npos && text[next] == '(')
      return true;
  }
  return false;
}

/// Whether a line that is not indented starts so.
bool has_statement(const std::string& python, const std::string& start) {
  return python.starts_with(start) || python.starts_with("\xEF\xBB\xBF" + start) ||
         contains(python, "\n" + start);
}

bool has_class(const std::string& python, const std::string& name) {
  return has_statement(python, "class " + name + "(") ||
         has_statement(python, "class " + name + ":");
}

std::string read_python(const os::Path& path) {
  std::error_code absent;
  return path.extension() == ".py" && is_regular_file(path, absent) ? os::read_file(path) : "";
}

}  // namespace

bool is_python_plugin(const os::Path& path) {
  return std::ranges::any_of(split(read_python(path), '\n'), [](const std::string& line) {
    if (!has_statement(line, "import ")) return has_statement(line, "from culab import ");
    const Strings modules =
        split(line.substr(0, line.find_first_of("#;")).substr(line.find(' ')), ',');
    return std::ranges::any_of(modules, [](const std::string& module) {
      return (trimmed(module) + " ").starts_with("culab ");
    });
  });
}

bool is_problem_file(const os::Path& path) {
  const std::string python = read_python(path);
  return has_class(python, "Model") && has_statement(python, "def get_inputs(");
}

bool is_solution_file(const os::Path& path) {
  return has_class(read_python(path), "ModelNew");
}

bool runs_by_itself(const os::Path& path) {
  return has_statement(read_python(path), "if __name__");
}

bool is_source(const os::Path& path) {
  return has({".cu", ".cpp", ".cc", ".cxx", ".c"}, path.extension().string());
}

bool is_program_file(const os::Path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || has({".so", ".yaml", ".yml"}, path.extension().string()))
    return false;
  if (path.extension() == ".py") return !is_python_plugin(path);
  const std::string text = os::read_file(path, is_source(path) ? std::string::npos : 1);
  if (path.extension() == ".cu")
    return (has_main(text) || text.starts_with("\xFF\xFE")) && !contains(text, "<culab/") &&
           !contains(text, "\"culab/") && !contains(text, "CULAB_EXPERIMENT");
  // A config may start with a line that has culab run it.
  const bool script = text.starts_with("#!") && !contains(text.substr(0, text.find('\n')), "culab");
  return is_source(path) || script || text.starts_with(elf_start);
}

}  // namespace culab
