#include "subject/plugin/plugin_kind.hpp"

#include <fmt/format.h>

#include "base/system.hpp"
#include "build/program_files.hpp"
#include "config/build.hpp"
#include "subject/plugin/plugin_subject.hpp"
#include "subject/python/python_subject.hpp"

namespace culab {
namespace {

PluginRequest read_request(const config::SubjectNode& node) {
  PluginRequest request{.name_or_path = config::read_text(node.value, "plugin")};
  const bool python = request.name_or_path.ends_with(".py");
  if (python) request.python_arguments = read_python_settings(node);
  if (!python)
    node.experiment.refuse(
        {"tolerance"},
        "cannot be used with a C++ plugin, whose source passes the tolerance to c.expect");
  node.experiment.read("build", [&](const config::Node& build) {
    if (!request.name_or_path.ends_with(".cu") && !python)
      throw config::Mistake(build.line,
                            "'build' is only for a plugin given as a .cu or .py file; remove it");
    const config::Section section = config::build_section(build, node.mistakes);
    section.refuse({"defines", "sources"}, "is only for a 'program'");
    request.flags = config::read_words(section, "flags");
    request.libraries = config::read_words(section, "libraries");
  });
  return request;
}

/// Its file, or a name that is no file's.
bool names_plugin(const os::Path& path, bool has_arguments) {
  if (has_arguments) return false;
  if (path.extension() == ".so" || path.extension() == ".cu" || is_python_plugin(path)) return true;
  return !path.has_extension() && !path.has_parent_path() && !is_regular_file(path);
}

}  // namespace

Plugin find_plugin_for(const config::SubjectNode& node, const PluginRequest& request,
                       const FindPlugin& find_plugin) {
  try {
    return find_plugin(request);
  } catch (const UsageError& error) {
    if (!node.source.implied) throw config::Mistake(node.value.line, error.what());
    const auto program = os::find_program(request.name_or_path);
    if (!program || os::Path(request.name_or_path).has_extension()) throw;
    throw UsageError(fmt::format("{}. For the program of that name, give its path: {}",
                                 error.what(), program->string()));
  }
}

config::SubjectKind plugin_kind(const FindPlugin& find_plugin) {
  return {"plugin",
          {"seed", "tolerance"},
          names_plugin,
          [find_plugin](const config::SubjectNode& node, Step& step) {
            Plugin plugin = find_plugin_for(node, read_request(node), find_plugin);
            step.experiment.subject = plugin.info;
            node.experiment.read("seed", step.experiment.inputs.seed, config::read_count, 0,
                                 INT64_MAX);
            if (plugin.info.python)
              return use_python_subject(std::move(plugin), Isolation::none, node, step);
            step.subject = std::make_shared<PluginSubject>(std::move(plugin));
          }};
}

}  // namespace culab
