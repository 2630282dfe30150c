#include "build/revision.hpp"

#include "base/process.hpp"
#include "base/system.hpp"

namespace culab {

void note_revision(const Strings& sources, BuildInfo& build) {
  const auto git = os::find_program("git");
  if (!git || sources.empty()) return;
  const auto ask = [&](const Strings& arguments) {
    return os::run({concat({*git, "--literal-pathspecs", "--no-optional-locks"}, arguments),
                    {},
                    os::Path(sources[0]).parent_path()});
  };
  const os::Completed found = ask({"rev-parse", "--show-toplevel", "HEAD"});
  const Strings lines = split(found.out, '\n');
  if (!found.exit.ok() || lines.size() != 2) return;

  Strings within = sources;
  std::erase_if(within, [&](const std::string& file) { return !file.starts_with(lines[0] + "/"); });
  if (within.empty()) return;
  const os::Completed status =
      ask(concat({"status", "--porcelain", "--untracked-files=all", "--ignored", "--"}, within));
  build.commit = lines[1];
  build.edited = !status.exit.ok() || !status.out.empty();
}

}  // namespace culab
