// Says why a source did not compile.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "build/compile.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

/// "solver.h", from "main.cu:1:10: fatal error: solver.h: No such file or directory"; or nothing.
std::string missing_header(const std::string& printed) {
  constexpr std::string_view lead = ": fatal error: ";
  for (const std::string& line : split(printed, '\n')) {
    const std::size_t start = line.find(lead), end = line.rfind(": No such file");
    // Without a line number before it, the file is one that a flag names.
    if (end != std::string::npos && start < end && start > 0 &&
        all_digits(line.substr(start - 1, 1)))
      return line.substr(start + lead.size(), end - start - lead.size());
  }
  return "";
}

std::string explain_windows(const os::Path& source, std::string printed) {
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
  return "";
}

std::string explain_missing_part(const std::string& printed) {
  if (const std::string header = missing_header(printed); !header.empty())
    return fmt::format(
        "The header {} was not found. Give its folder with -I, as in -Iinclude; in a config, with "
        "'build: {{flags: [-Iinclude]}}'.\n",
        header);
  if (contains(printed, "Unresolved extern function"))
    return "It calls a __device__ function that is not defined in the same file. If another source "
           "defines it, a config must give 'build: {sources: [more.cu], flags: [-rdc=true]}'.\n";
  if (contains(printed, "undefined reference to") || contains(printed, "Undefined reference to"))
    return "Something that it uses is not linked. Add the file that defines it with --source "
           "more.cu. In a config, 'build: {sources: [more.cu], libraries: [cublas]}' adds files "
           "and libraries.\n";
  return "";
}

/// The most exact one that is known.
std::string find_cause(const os::Path& source, const std::string& printed, const os::Path& nvcc) {
  for (const std::string& cause :
       {explain_missing_library(printed, nvcc), explain_windows(source, printed),
        explain_removed_names(printed)}) {
    if (!cause.empty()) return cause;
  }
  return explain_missing_part(printed);
}

}  // namespace

std::string explain_redefined(const std::string& macro, const std::string& warnings,
                              const os::Path& source) {
  if (!contains(warnings, fmt::format("\"{}\" redefined", macro)) &&
      !contains(warnings, fmt::format("'{}' redefined", macro)))
    return "";
  return fmt::format("{0} defines {1} itself, so no other value counts. Put that under #ifndef {1}",
                     source.filename().string(), macro);
}

void refuse_redefined(const std::string& macro, const std::string& warnings,
                      const os::Path& source) {
  const std::string why = explain_redefined(macro, warnings, source);
  if (!why.empty()) throw UsageError(why);
}

std::string explain_failure(const os::Path& source, const std::string& printed,
                            const os::Path& nvcc) {
  return fmt::format("{} does not compile:\n{}{}", source.filename().string(),
                     find_cause(source, printed, nvcc), printed);
}

}  // namespace culab
