#include "subject/python/problem_kind.hpp"

#include <glob.h>

#include "base/error.hpp"
#include "build/nvcc.hpp"
#include "build/program_files.hpp"
#include "subject/python/python_subject.hpp"

namespace culab {
namespace {

/// The file of that name, or else all that it matches as a pattern.
Strings find_solutions(const config::Node& item, const os::Path& folder) {
  const os::Path name = with_home(config::read_text(item, "solutions"));
  const os::Path path = absolute(folder / name).lexically_normal();
  if (is_regular_file(path)) return {path};
  glob_t matches{};
  ::glob(path.c_str(), 0, nullptr, &matches);
  Strings files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  if (files.empty() || is_directory(path))
    throw config::Mistake(
        item.line, "there is no file {}; give .py files, or a pattern such as solutions/*.py",
        path.string());
  return files;
}

PluginRequest read_problem(const config::SubjectNode& node) {
  PluginRequest request{.name_or_path = config::read_text(node.value, "problem"),
                        .python_arguments = concat({"--problem"}, read_python_settings(node))};
  if (!request.name_or_path.ends_with(".py"))
    throw config::Mistake(node.value.line,
                          "'problem' takes a .py file that has Model and get_inputs");
  node.experiment.refuse(
      {"build"},
      "cannot be used with a KernelBench problem, since each solution compiles its own kernels");
  Strings& arguments = request.python_arguments;
  node.experiment.read_each("solutions", [&](const config::Node& item) {
    for (const std::string& file : find_solutions(item, node.source.folder))
      arguments.push_back("--solution=" + file);
  });
  node.experiment.read_each("keep", [&](const config::Node& item) {
    arguments.push_back(
        "--keep=" + config::read_choice(item, "keep", {"sizes", "values", "strides", "weights"}));
  });
  return request;
}

}  // namespace

config::SubjectKind problem_kind(const FindPlugin& find_plugin) {
  const auto is_named_by = [](const os::Path& path, bool has_arguments) {
    return !has_arguments && !runs_by_itself(path) &&
           (is_problem_file(path) || is_solution_file(path));
  };
  const auto read = [find_plugin](const config::SubjectNode& node, Step& step) {
    Plugin plugin = find_plugin_for(node, read_problem(node), find_plugin);
    step.experiment.subject = plugin.info;
    node.experiment.read("seed", step.experiment.inputs.seed, config::read_count, 0, INT64_MAX);
    use_python_subject(std::move(plugin), Isolation::each_variant, node, step);
  };
  return {"problem", {"solutions", "keep", "seed", "tolerance"}, is_named_by, read};
}

}  // namespace culab
