#include "subject/program/events.hpp"

#include "base/system.hpp"

namespace culab {
namespace {

/// Through links in the run's own folder, since Python writes its cache beside what it imports.
void add_python_hook(os::Command& command, const os::Path& folder) {
  create_directory(folder);
  for (const char* file : {"sitecustomize.py", "culab_hook.py"})
    create_symlink(os::installation() / "lib/culab/hook" / file, folder / file);
  prepend_to_variable(command, "PYTHONPATH", folder);
}

os::Path injected_library() {
  return os::installation() / "lib/culab/libculab-injected.so";
}

}  // namespace

void inject_into_cuda(os::Command& command) {
  set_variable(command, "CUDA_INJECTION64_PATH", injected_library());
}

Events::Events(os::Command& command, Take take)
    : take_(std::move(take)), file_(folder() / "ring", sizeof(Ring)) {
  // LD_PRELOAD cannot hold a path with a space or a colon. Any other outlasts this folder, as
  // processes that the program leaves running may.
  os::Path library = injected_library();
  if (library.string().find_first_of(" :") != std::string::npos) {
    library = folder() / library.filename();
    create_symlink(injected_library(), library);
  }
  set_variable(command, ring_variable, folder() / "ring");
  prepend_to_variable(command, "LD_PRELOAD", library);
  prepend_to_variable(command, "ASAN_OPTIONS", "verify_asan_link_order=0");
  const bool traced = !variable_of(command, clocks_variable).empty();
  if (traced || !variable_of(command, freeze_variable).empty())
    add_python_hook(command, folder() / "python");
  if (traced && variable_of(command, "NVTX_INJECTION64_PATH").empty())
    set_variable(command, "NVTX_INJECTION64_PATH", library);
}

bool Events::pass_on(bool writers_are_dead) {
  constexpr int events_at_once = 4096;
  int count = 0;
  for (Ring::Entry entry; count < events_at_once && ring().pop(entry, writers_are_dead); ++count)
    take_(entry);
  return count == events_at_once;
}

std::string variable_of(const os::Command& command, const std::string& name) {
  for (const std::string& entry : command.environment) {
    if (entry.starts_with(name + "=")) return entry.substr(name.size() + 1);
  }
  return os::environment(name.c_str());
}

void set_variable(os::Command& command, const std::string& name, const std::string& value) {
  std::erase_if(command.environment,
                [&](const std::string& entry) { return entry.starts_with(name + "="); });
  command.environment.push_back(name + "=" + value);
}

void prepend_to_variable(os::Command& command, const std::string& name, const std::string& entry) {
  const std::string before = variable_of(command, name);
  set_variable(command, name, before.empty() ? entry : entry + ":" + before);
}

}  // namespace culab
