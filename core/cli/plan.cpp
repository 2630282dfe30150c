#include "cli/plan.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/system.hpp"
#include "build/kernel_headers.hpp"
#include "build/nvcc.hpp"
#include "build/programs.hpp"
#include "config/config.hpp"
#include "config/implied.hpp"
#include "config/node.hpp"

namespace culab::cli {
namespace {

bool is_config(const os::Path& path) {
  if (path.extension() == ".so" || path.extension() == ".cu") return false;
  return path.has_extension() || path.has_parent_path() || is_regular_file(path);
}

config::DataFile find_data(const std::string& name, const os::Path& folder) {
  const os::Path path = (canonical(folder / ".") / with_home(name)).lexically_normal();
  if (is_directory(path)) throw UsageError(path.string() + " is a folder; name a file in it");
  if (!is_regular_file(path))
    throw UsageError(
        fmt::format("there is no file {}; paths start at the config's folder", path.string()));
  try {
    return {path, os::digest_file(path)};
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
}

Plugin find_plugin(const std::string& name, Catalog& catalog) {
  try {
    return catalog.find({name}, ".");
  } catch (const UsageError& error) {
    const auto program = os::find_program(name);
    if (!program || os::Path(name).has_extension()) throw;
    throw UsageError(fmt::format("{}. For the program of that name, give its path: {}",
                                 error.what(), program->string()));
  }
}

Plan read_plan(const Options& options, Catalog& catalog, os::Path& folder) {
  const os::Path path = options.target;
  config::Source source{.file = options.target,
                        .default_title = path.stem(),
                        .only = options.only,
                        .set = options.set,
                        .thorough = options.thorough,
                        .once = options.once,
                        .explain = options.explain,
                        .quick = options.quick,
                        .safe_to_rerun = options.safe_to_rerun,
                        .timeout = options.timeout};

  source.find_file = [&](const std::string& name) { return find_data(name, folder); };
  if (is_program(path) || (!options.arguments.empty() && !exists(path))) {
    source.bytes = config::config_for_program(options.target, options.arguments);
    Plan plan = config::read_config(source, {});
    Step& step = plan.steps.at(0);
    step.program->line = 0;
    step.program->foreground = true;
    if (options.timeout.empty()) step.experiment.timeout = 0;
    return plan;
  }
  if (!options.arguments.empty())
    throw UsageError(
        fmt::format("arguments after -- are for a program, which {} is not; in a "
                    "config, they go in 'args'",
                    options.target));
  if (has(Strings{".cuh", ".h", ".hpp"}, path.extension().string()))
    throw UsageError(fmt::format(
        "{} is a header. Give the program or plugin that uses it, or a config", options.target));
  if (!is_config(path)) {
    const Plugin plugin = find_plugin(options.target, catalog);
    source.bytes = config::config_for_plugin(options.target);
    return config::read_config(source, [&](const PluginRequest&) { return Plugin(plugin); });
  }
  try {
    source.bytes = os::read_file(path, config::most_file_bytes);
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("{}. Give a config, a program, or a plugin's name, .so or .cu", error.what()));
  }
  folder = path.parent_path();
  catalog.compile_ahead(config::plugins_in(source), folder);
  return config::read_config(
      source, [&](const PluginRequest& request) { return catalog.find(request, folder); });
}

}  // namespace

Plan load_plan(const Options& options) {
  Catalog catalog(options.plugins);
  os::Path folder;
  Plan plan = read_plan(options, catalog, folder);
  plan.folder = canonical(folder / ".");
  for (Step& step : plan.steps) {
    add_kernel_headers(step, catalog);
    if (!step.program) continue;
    try {
      build_programs(step, folder, catalog);
    } catch (const UsageError& error) {
      if (step.program->line == 0) throw;
      throw UsageError(fmt::format("{}:{}: {}", options.target, step.program->line, error.what()));
    }
  }
  return plan;
}

}  // namespace culab::cli
