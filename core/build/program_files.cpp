#include "build/program_files.hpp"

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

}  // namespace

bool is_source(const os::Path& path) {
  return has({".cu", ".cpp", ".cc", ".cxx", ".c"}, path.extension().string());
}

bool is_program_file(const os::Path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || has({".so", ".yaml", ".yml"}, path.extension().string()))
    return false;
  if (path.extension() == ".py") return true;
  const std::string text = os::read_file(path, is_source(path) ? std::string::npos : 1);
  if (path.extension() == ".cu")
    return (has_main(text) || text.starts_with("\xFF\xFE")) && !contains(text, "<culab/") &&
           !contains(text, "\"culab/") && !contains(text, "CULAB_EXPERIMENT");
  // A config may start with a line that has culab run it.
  const bool script = text.starts_with("#!") && !contains(text.substr(0, text.find('\n')), "culab");
  return is_source(path) || script || text.starts_with(elf_start);
}

}  // namespace culab
