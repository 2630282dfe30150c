// From the command line to a plan whose plugins and programs are built.

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "build/nvcc.hpp"
#include "build/program_files.hpp"
#include "cli/build_flags.hpp"
#include "cli/commands.hpp"
#include "config/config.hpp"
#include "config/node.hpp"
#include "subject/kinds.hpp"
#include "subject/subject.hpp"

namespace culab::cli {
namespace {

config::DataFile find_data(const std::string& name, const os::Path& folder) {
  const os::Path path = (canonical(folder / ".") / with_home(name)).lexically_normal();
  if (is_directory(path)) throw UsageError(path.string() + " is a folder; name a file in it");
  if (!is_regular_file(path))
    throw UsageError(
        fmt::format("there is no file {}; paths start at the config's folder", path.string()));
  try {
    return {path, digest_file(path)};
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
}

/// So that the .cu files among them compile side by side, and not each as the config comes to it.
void compile_plugins_ahead(const config::Source& source, Catalog& catalog) {
  std::vector<PluginRequest> requests;
  try {
    config::read_config(source, subject_kinds([&](const PluginRequest& request) -> Plugin {
                          requests.push_back(request);
                          throw UsageError("not looked for");
                        }));
  } catch (const UsageError&) {
    catalog.compile_ahead(requests, source.folder);
  }
}

bool is_build_script(const os::Path& path) {
  return has({"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt"}, path.filename().string()) ||
         path.extension() == ".mk";
}

std::string read_config_file(const Options& options) {
  if (is_build_script(options.target))
    throw UsageError(
        fmt::format("{} is for {}, which culab does not run. Either build the program yourself, "
                    "with nvcc's -g -lineinfo so that findings have lines, and give the "
                    "executable:\n  culab run ./app\nor let culab compile its sources:\n  culab "
                    "run main.cu --source solver.cu -DBLOCK=32 -Iinclude",
                    options.target, options.target.ends_with(".txt") ? "CMake" : "make"));
  if (!options.arguments.empty())
    throw UsageError(
        fmt::format("arguments after -- are for a program, which {} is not; in a "
                    "config, they go in 'args'",
                    options.target));
  if (has(Strings{".cuh", ".h", ".hpp"}, os::Path(options.target).extension().string()))
    throw UsageError(fmt::format(
        "{} is a header. Give the program or plugin that uses it, or a config", options.target));
  try {
    return os::read_file(options.target, config::most_file_bytes);
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("{}. Give a config, a program, or a plugin's name, .so or .cu", error.what()));
  }
}

/// Only KernelBench's solutions come several to a command.
[[noreturn]] void refuse_stray_words(const Options& options) {
  for (const std::string& setting : options.source.set) {
    if (!contains(setting, "="))
      throw UsageError(
          fmt::format("--set takes NAME=VALUE with no space, as in --set {}=100", setting));
  }
  throw UsageError(
      "give one config or program. A program's own arguments go after --, each further source "
      "after a --source, and compiler flags other than -D and -I in a config. Several KernelBench "
      "solutions need their problem, as in --reference problem.py");
}

/// The subject that the command line names in place of a config, if it does.
std::optional<config::NamedSubject> find_named_subject(const Options& options,
                                                       const config::SubjectKinds& kinds) {
  const Strings files = concat({options.target}, options.solutions);
  if (options.arguments.empty() && is_problem_file(options.reference) &&
      (!runs_by_itself(options.reference) || is_solution_file(options.target)))
    return {{.key = "problem", .name = options.reference, .solutions = files}};
  if (!options.solutions.empty()) refuse_stray_words(options);

  const auto kind = std::ranges::find_if(kinds, [&](const config::SubjectKind& one) {
    return one.is_named_by(options.target, !options.arguments.empty());
  });
  const std::string key = kind != kinds.end() ? kind->key : "";
  if (key == "problem" && (!is_problem_file(options.target) || !options.reference.empty()))
    throw UsageError(
        fmt::format("{0} is in KernelBench's format, and runs nothing by itself. Name its problem, "
                    "a file with Model and get_inputs: "
                    "culab run {0} --reference problem.py",
                    options.target));
  if (!options.reference.empty() && key != "program")
    throw UsageError(fmt::format(
        "--reference is for a program on the command line, which {} is not. In a config, "
        "list both under 'program', and name one in 'reference'",
        options.target));
  if (key.empty()) return std::nullopt;
  return {{key, options.target, options.arguments, options.reference, options.sources,
           compiler_flags(options),
           key == "problem" && is_solution_file(options.target) ? files : Strings{}}};
}

Plan read_plan(const Options& options, Catalog& catalog) {
  const os::Path path = options.target;
  config::Source source = options.source;
  source.file = options.target;
  source.default_title = path.stem();
  source.find_file = [&](const std::string& name) { return find_data(name, source.folder); };
  const config::SubjectKinds kinds = subject_kinds(
      [&](const PluginRequest& request) { return catalog.find(request, source.folder); });
  const auto named = find_named_subject(options, kinds);
  source.implied = named.has_value();
  check_build_flags(options, !source.implied && !is_source(options.target));
  source.bytes = named ? config::implied_config(*named) : read_config_file(options);
  if (named && named->key == "problem") source.default_title = os::Path(named->name).stem();
  if (!source.implied) {
    source.folder = path.parent_path();
    compile_plugins_ahead(source, catalog);
  }
  Plan plan = config::read_config(source, kinds);
  plan.folder = canonical(os::Path(source.folder) / ".");
  return plan;
}

}  // namespace

Strings target_arguments(const Options& options) {
  Strings arguments{options.target.starts_with('-') ? "./" + options.target : options.target};
  arguments = concat(arguments, options.solutions);
  for (const std::string& folder : options.plugins) arguments.push_back("--plugins=" + folder);
  for (const std::string& source : options.sources) arguments.push_back("--source=" + source);
  if (!options.reference.empty()) arguments.push_back("--reference=" + options.reference);
  return concat(arguments, compiler_flags(options));
}

Plan load_plan(const Options& options) {
  Catalog catalog(options.plugins);
  Plan plan = read_plan(options, catalog);
  for (Step& step : plan.steps) {
    step.invocation = concat({"run"}, target_arguments(options));
    if (!options.source.timeout.empty())
      step.invocation.push_back("--timeout=" + options.source.timeout);
    if (plan.steps.size() > 1 || !options.source.only.empty())
      step.invocation.push_back("--only=" + step.experiment.name);
    try {
      step.subject->build(step, catalog);
    } catch (const UsageError& error) {
      if (step.line == 0) throw;
      throw UsageError(fmt::format("{}:{}: {}", options.target, step.line, error.what()));
    }
  }
  return plan;
}

}  // namespace culab::cli
