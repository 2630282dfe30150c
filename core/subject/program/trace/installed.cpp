#include "subject/program/trace/installed.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace culab {

bool is_installed(const os::Path& library) {
  // Not all of /usr, since containers keep projects in /usr/src; nor all of libcu*, as in libcube.
  static const Strings roots{"/lib/", "/lib64/", "/usr/lib", "/usr/local/lib", "/usr/local/cuda"};
  static const Strings folders{"/site-packages/", "/dist-packages/", "/lib/python3", "-linux/lib/"};
  static const Strings names{"libcuda.so",  "libcudart",   "libcublas", "libcudnn",  "libcudss",
                             "libcufft",    "libcufile",   "libcupti",  "libcurand", "libcusolver",
                             "libcusparse", "libcutensor", "libnv",     "libnccl",   "libnpp",
                             "libculab",    "libpython",   "libtorch",  "libc10"};
  const std::string path = library.lexically_normal(), name = library.filename();
  std::error_code absent;
  return std::ranges::any_of(roots, [&](const auto& root) { return path.starts_with(root); }) ||
         std::ranges::any_of(folders, [&](const auto& part) { return contains(path, part); }) ||
         std::ranges::any_of(names, [&](const auto& start) { return name.starts_with(start); }) ||
         exists(library.parent_path() / "../conda-meta", absent);
}

bool is_python_extension(const os::Path& library) {
  const std::string name = library.filename();
  return contains(name, ".cpython-") || contains(name, ".abi3.") || name.starts_with("libffi");
}

}  // namespace culab
