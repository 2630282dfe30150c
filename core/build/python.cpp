#include "build/python.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "build/catalog.hpp"
#include "execute/worker_process.hpp"

namespace culab {
namespace {

/// A file may compile an extension as it is imported.
constexpr double python_load_limit = 600;

Strings python_script(const char* name, const Strings& flags = {}) {
  return concat(concat({require_python()}, flags),
                {os::installation() / "lib/culab/python" / name});
}

/// Importing PyTorch takes seconds, and one verdict needs several fresh processes. So this one
/// imports the frameworks once, never touches CUDA, and forks a worker whenever it is asked.
class ForkServer {
 public:
  explicit ForkServer(const Strings& frameworks)
      : process_({concat(python_script("fork_server.py"), concat({folder_.path()}, frameworks))}) {
    std::string ready, errors;
    while (ready.empty()) {
      if (!process_.read(ready, errors, 20) && process_.exit())
        throw UsageError("Python did not start: " + trimmed(errors));
    }
  }
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;

  /// It first ends its workers.
  ~ForkServer() {
    process_.close_input();
    std::string ignored;
    for (const double end = os::now() + 1; !process_.exit() && os::now() < end;)
      process_.read(ignored, ignored, 1);
  }

  /// It stands in for the worker: it hands its streams over, and ends as the worker does.
  [[nodiscard]] Strings client() const {
    return concat(python_script("fork_client.py", {"-I", "-S"}), {folder_.path()});
  }

 private:
  os::TemporaryFolder folder_;
  os::Process process_;
};

const ForkServer& server_for(const Strings& frameworks) {
  static std::mutex mutex;
  static std::map<Strings, ForkServer> servers;
  const std::lock_guard lock(mutex);
  return servers.try_emplace(frameworks, frameworks).first->second;
}

/// Those that are safe to fork with, and that the files import.
Strings frameworks_of(const Strings& arguments) {
  const os::Completed scan =
      os::run({concat(python_script("worker.py"), concat({"scan"}, arguments))});
  if (!scan.exit.ok()) throw UsageError("culab needs Python 3.10 or later. " + trimmed(scan.err));
  return split(trimmed(scan.out), ' ');
}

Message ask_for_description(const Strings& command, const os::Path& file) {
  WorkerProcess worker({command});
  try {
    return worker.receive(os::now(), python_load_limit);
  } catch (const WorkerLost& lost) {
    throw UsageError(trimmed(
        fmt::format("{} did not load. {}\n{}", file.string(), lost.what(), worker.output.text())));
  }
}

}  // namespace

std::optional<os::Path> find_python() {
  const os::Path chosen = os::environment("CULAB_PYTHON");
  return chosen.empty() ? os::find_program("python3") : chosen;
}

os::Path require_python() {
  const auto python = find_python();
  if (!python)
    throw UsageError(
        "a .py file needs python3, which is not on PATH; activate your environment, or set "
        "CULAB_PYTHON");
  return *python;
}

Plugin describe_python(const os::Path& file, const Strings& arguments) {
  const Strings subject = concat({file}, arguments);
  const Strings client = server_for(frameworks_of(subject)).client();
  const Message answer = ask_for_description(concat(concat(client, {"describe"}), subject), file);
  if (!answer.plugin) throw UsageError(answer.refusal.value_or("it gave no description"));

  Plugin plugin{
      .info = *answer.plugin,
      .path = file,
      .sources = answer.sources,
      .worker = concat(concat(client, {"serve"}), subject),
      .worker_under_tool = concat(concat(python_script("worker.py"), {"serve"}), subject)};
  plugin.stamp = stamp_of(plugin);
  BuildInfo& build = plugin.info.build;
  std::string digests;
  for (const std::string& source : plugin.sources) digests += digest_file(source);
  build.source_digest = digest(digests);
  build.digest = digest(digests + build.compiler);
  return plugin;
}

}  // namespace culab
