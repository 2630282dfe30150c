#include "subject/program/python_kernels.hpp"

#include <algorithm>
#include <set>

#include "passes/source.hpp"

namespace culab {
namespace {

/// Each word of its import statements.
Strings imported_names(const os::Path& module) {
  Strings names;
  for (const std::string& line : read_source(module)) {
    std::string statement = trimmed(line);
    if (!statement.starts_with("import ") && !statement.starts_with("from ")) continue;
    std::ranges::replace_if(
        statement, [](char letter) { return contains(",.()\t", {&letter, 1}); }, ' ');
    names = concat(names, split(statement, ' '));
  }
  std::erase(names, "");
  return names;
}

bool leads_to_kernels(const os::Path& module, const os::Path& root, std::set<os::Path>& visited) {
  if (!visited.insert(module).second) return false;
  const Strings compilers{"triton", "cupy",          "numba",       "pycuda",
                          "warp",   "cpp_extension", "load_inline", "tilelang"};
  os::Path package = root;
  for (const std::string& name : imported_names(module)) {
    if (has(compilers, name)) return true;
    for (const os::Path& folder : {root, module.parent_path(), package}) {
      if (leads_to_kernels(folder / (name + ".py"), root, visited) ||
          leads_to_kernels(folder / name / "__init__.py", root, visited))
        return true;
      if (is_directory(folder / name)) package = folder / name;
    }
  }
  return false;
}

}  // namespace

bool may_define_kernels(const os::Path& script) {
  std::set<os::Path> visited;
  return script.extension() == ".py" && leads_to_kernels(script, script.parent_path(), visited);
}

}  // namespace culab
