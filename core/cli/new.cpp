#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace culab::cli {
namespace {

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view mark = "starter";
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += name.size())
    text.replace(at, mark.size(), name);
  return text;
}

}  // namespace

ExitCode create(const Options& options) {
  const os::Path folder = (os::Path(options.target) / "").parent_path();
  const std::string name = folder.filename();
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, allowed)) {
    throw UsageError(fmt::format("'{}' cannot name a plugin; use letters, digits, _ and -", name));
  }
  if (exists(folder) && !(is_directory(folder) && is_empty(folder)))
    throw UsageError(fmt::format("{} exists already; choose another name", folder.string()));

  const os::Path shared = os::installation() / "share/culab";
  const std::string schema_line = fmt::format("# yaml-language-server: $schema={}\n",
                                              (shared / "configs/config.schema.json").string());
  for (const char* file : {"starter.cu", "starter.yaml", "CMakeLists.txt"}) {
    const os::Path path = folder / with_name(file, name);
    const std::string text = with_name(os::read_file(shared / "starter" / file), name);
    os::write_file(path, path.extension() == ".yaml" ? schema_line + text : text);
    say("Wrote " + path.string());
  }
  say("Run it with: culab run " + shell_word((folder / (name + ".yaml")).string()));
  return success;
}

}  // namespace culab::cli
