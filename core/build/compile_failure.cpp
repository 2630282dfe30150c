// Says why a source did not compile.

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "base/text.hpp"
#include "build/compile.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

std::string find_cause(const os::Path& source, std::string printed) {
  const std::string start = os::read_file(source, 2);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return "It is saved as UTF-16, which nvcc cannot read. Save it as UTF-8.\n";

  std::ranges::transform(printed, printed.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (const auto& [header, remedy] :
       {words("windows.h", "use std::chrono for timers, and std::this_thread::sleep_for for Sleep"),
        words("conio.h", "use getchar() for getch()"), words("tchar.h", "use main and char"),
        words("stdafx.h", "include what the program needs from it")}) {
    if (contains(printed, fmt::format("{}: no such file", header)))
      return fmt::format(
          "It includes {}, which only Windows has, and culab runs on Linux. Remove that line, and "
          "{}.\n",
          header, remedy);
  }
  if (contains(printed, "undefined reference to"))
    return "Something that it calls is not linked. In a config, 'build: {libraries: [cublas], "
           "sources: [more.cu]}' adds libraries and files.\n";
  return "";
}

}  // namespace

std::string explain_failure(const os::Path& source, const std::string& printed,
                            const os::Path& nvcc) {
  return fmt::format("{} does not compile:\n{}{}{}", source.filename().string(),
                     explain_missing_library(printed, nvcc), find_cause(source, printed), printed);
}

}  // namespace culab
