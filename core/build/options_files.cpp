// The files from which nvcc, or a tool that it runs, takes more flags.

#include <algorithm>

#include "base/system.hpp"
#include "build/inputs.hpp"

namespace culab {
namespace {

/// Flags for other tools come wrapped, as in `-Xcompiler=-O2,@flags` and `-Xptxas -optf=flags`.
Strings unwrapped_words(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return contains(",=\"'\t\r\n", {&letter, 1}); }, ' ');
  Strings found = split(text, ' ');
  std::erase(found, "");
  return found;
}

Strings files_named_in(const std::string& flags) {
  Strings names;
  bool in_list = false;  // nvcc takes several files, with commas between them.
  for (const std::string& word : unwrapped_words(flags)) {
    if (word.starts_with('-')) {
      in_list = word == "-optf" || word == "--options-file";
    } else if (word.starts_with('@')) {
      names.push_back(word.substr(1));
    } else if (in_list) {
      names.push_back(word);
    }
  }
  return names;
}

}  // namespace

Strings find_options_files(const Strings& command, const os::Path& folder) {
  Strings unread{join(command, " "), os::environment("NVCC_PREPEND_FLAGS"),
                 os::environment("NVCC_APPEND_FLAGS")};
  Strings files;
  while (!unread.empty()) {
    const Strings names = files_named_in(unread.back());
    unread.pop_back();
    for (const std::string& name : names) {
      std::error_code absent;
      if (has(files, name) || !is_regular_file(folder / name, absent)) continue;
      files.push_back(name);
      unread.push_back(os::read_file(folder / name));
    }
  }
  return files;
}

}  // namespace culab
