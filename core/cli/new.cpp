#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace culab::cli {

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
  for (const std::string file : {"starter.cu", "starter.yaml", "CMakeLists.txt"}) {
    const os::Path path = folder / boost::replace_all_copy(file, "starter", name);
    std::string text = os::read_file(shared / "starter" / file);
    boost::replace_all(text, "starter", name);
    os::write_file(path, path.extension() == ".yaml" ? schema_line + text : text);
    say("Wrote " + path.string());
  }
  say("Run it with: culab run " + shell_word((folder / (name + ".yaml")).string()));
  return success;
}

}  // namespace culab::cli
