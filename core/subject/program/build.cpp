// Finds the programs of an experiment, and compiles those that are sources.

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/system.hpp"
#include "build/compile.hpp"
#include "build/inputs.hpp"
#include "build/nvcc.hpp"
#include "build/program_files.hpp"
#include "build/python.hpp"
#include "build/revision.hpp"
#include "build/toolkit.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/python_kernels.hpp"

namespace culab {
namespace {

bool is_tuned(const Experiment& experiment, const std::string& variant) {
  return experiment.tune && experiment.tune->variant == variant;
}

constexpr std::size_t most_builds = 256;

os::Path locate(const std::string& file, const os::Path& folder) {
  os::Path path = (folder / with_home(file)).lexically_normal();
  if (is_regular_file(path)) return path;
  if (const auto found = contains(file, "/") ? std::nullopt : os::find_program(file)) return *found;
  throw UsageError(fmt::format(
      "there is no file {}; in a config, paths start at the config's folder", path.string()));
}

Strings command_for(const os::Path& file) {
  if (os::is_executable(file) && is_program_file(file) && file.extension() != ".py") return {file};
  if (file.extension() != ".py")
    throw UsageError(fmt::format(
        "{} cannot be run; give a .cu, .cpp, .c or .py file, or make it executable with chmod +x",
        file.string()));
  return {require_python(), file};
}

std::set<Strings> find_definitions(const Program& program, const Step& step,
                                   const std::string& variant) {
  std::set<Strings> all;
  const std::size_t cases = program.defines.empty() ? 1 : step.experiment.cases;
  for (std::size_t index = 0; index < cases && all.size() <= most_builds; ++index)
    all.insert(definitions_for(program, step.sweep.at(index), is_tuned(step.experiment, variant)));
  if (all.size() <= most_builds) return all;
  throw UsageError(
      fmt::format("'defines' gives more than {} builds; use fewer values, or pass some in 'args'",
                  most_builds));
}

/// Most programs were written for nvcc's own C++17, and some of those break under C++20, whose
/// std::lerp clashes with theirs.
Compiled compile_as_written(const CompileRequest& request) {
  if (gives_standard(request.flags)) return compile(request);
  const auto in = [&](const char* standard) {
    CompileRequest changed = request;
    changed.flags.insert(changed.flags.begin(), standard);
    return changed;
  };
  // The note names the latest build whose code failed as C++17, which need not fail again.
  const Strings identity = concat({request.sources[0], request.folder}, request.flags);
  const os::Path note = cache_folder() / "needs-c++20" / digest(join(identity, "\n"));
  if (exists(note)) {
    const auto known = find_compiled(in("-std=c++20"));
    if (known && known->digest == os::read_file(note)) return *known;
  }
  try {
    return compile(in("-std=c++17"));
  } catch (const UsageError&) {
    Compiled compiled = compile(in("-std=c++20"));
    os::write_file(note, compiled.digest);
    return compiled;
  }
}

struct ProgramBuild {
  std::string variant;
  os::Path file;
  Strings definitions;
  Executable executable;
  Compiled compiled;
  std::string executable_digest;  // Of a binary that the user built.
  bool debug = false;
};

/// A script or a binary, which runs as it is.
void take_as_it_is(ProgramBuild& job) {
  const std::string bytes = os::read_file(job.file);
  job.executable = {.command = command_for(job.file),
                    .names_cuda = contains(bytes, "cuda"),
                    .stamp = os::file_stamp(job.file)};
  job.compiled.digest = digest(bytes);
  if (bytes.starts_with(elf_start)) {
    job.executable_digest = job.compiled.digest;
    job.debug = has_debug_code(bytes);
  } else {
    job.compiled.source_digest = digest_of_source(job.file);
  }
  const bool installed = os::find_program(job.file.filename()) == job.file;
  if (!installed) job.compiled.sources = {job.file};
}

void prepare(ProgramBuild& job, const Program& program) {
  if (!is_source(job.file)) return take_as_it_is(job);
  CompileRequest request{Product::program,  {job.file},     concat(program.flags, job.definitions),
                         program.libraries, program.folder, program.cards};
  for (const std::string& source : program.sources)
    request.sources.push_back(locate(source, program.folder));
  request.libraries = concat(request.libraries, find_libraries(request.sources));
  try {
    job.compiled = compile_as_written(request);
  } catch (const UsageError& error) {
    job.executable.failure = error.what();
    return;
  }
  const auto is_cuda = [](const os::Path& source) { return source.extension() == ".cu"; };
  job.executable = {.command = {job.compiled.file},
                    .needs_gpu = std::ranges::any_of(request.sources, is_cuda),
                    .names_cuda = contains(os::read_file(job.file), "cuda"),
                    .stamp = os::file_stamp(job.compiled.file),
                    .warnings = job.compiled.warnings};
  job.debug = has_debug_code(os::read_file(job.compiled.file));
}

/// With `program: python3` and `args: [train.py]`, the code is in the argument.
std::string digest_of_scripts_in_arguments(const Program& program, const Step& step) {
  std::set<os::Path> files;
  for (const std::string& argument : program.arguments) {
    const std::size_t cases = contains(argument, "{") ? step.experiment.cases : 1;
    for (std::size_t i = 0; i < cases; ++i) {
      const os::Path name = fill_in(program, argument, step.sweep.at(i));
      if (name.extension() == ".py" || name.extension() == ".sh") files.insert(name);
    }
  }
  std::string digests;
  for (const os::Path& name : files) {
    std::error_code absent;
    const os::Path file = program.folder / name;
    if (is_regular_file(file, absent)) digests += digest_of_source(file);
  }
  return digests;
}

BuildInfo describe_build(const std::vector<ProgramBuild>& jobs, const Program& program,
                         const Step& step) {
  BuildInfo build;
  std::string source_digests = digest_of_scripts_in_arguments(program, step),
              digests = source_digests, executable_digests;
  for (const ProgramBuild& job : jobs) {
    digests += job.compiled.digest;
    source_digests += job.compiled.source_digest;
    executable_digests += job.executable_digest;
    build.debug |= job.debug;
    if (!build.flags.empty()) continue;
    Strings flags = split(job.compiled.flags, ' ');
    std::erase_if(flags, [&](const std::string& flag) { return has(job.definitions, flag); });
    build.flags = join(flags, " ");
  }
  build.digest = digest(digests);
  if (!source_digests.empty()) build.source_digest = digest(source_digests);
  if (!executable_digests.empty()) build.executable_digest = digest(executable_digests);
  return build;
}

Strings find_sources(const std::vector<ProgramBuild>& jobs) {
  Strings files;
  for (const ProgramBuild& job : jobs) {
    for (const std::string& file : job.compiled.sources) add_once(files, file);
  }
  return files;
}

/// Every candidate would be the same program.
void refuse_fixed_macros(const std::vector<ProgramBuild>& jobs, const Experiment& experiment) {
  for (const ProgramBuild& job : jobs) {
    if (!is_tuned(experiment, job.variant)) continue;
    for (const std::string& name : experiment.tune->over)
      refuse_redefined(name, job.compiled.warnings, job.file);
  }
}

/// They are copied with the sources, and have digests as a plugin's data do.
void add_input_files(const Program& program, Step& step) {
  for (std::size_t i = 0; i < step.experiment.cases && !program.input_file.empty(); ++i) {
    const std::string name = fill_in(program, program.input_file, step.sweep.at(i));
    const os::Path input = os::Path(program.folder) / with_home(name);
    if (step.experiment.files.contains(name) || !is_regular_file(input)) continue;
    step.experiment.files[name] = digest_file(input);
    step.sources.push_back(input.lexically_normal());
  }
}

}  // namespace

const Executable& executable_for(const ProgramTask& task) {
  static std::mutex mutex;
  const Program& program = task.program;
  ProgramBuild job{
      task.variant,
      {},
      definitions_for(program, task.params, is_tuned(task.step.experiment, task.variant))};
  const std::pair key(job.variant, job.definitions);
  std::unique_lock lock(mutex);
  if (program.executables.contains(key)) return program.executables.at(key);
  lock.unlock();
  job.file = program.paths.at(task.variant);
  prepare(job, program);
  lock.lock();
  return program.executables.try_emplace(key, job.executable).first->second;
}

void build_programs(Program& program, Step& step, Catalog& catalog) {
  const bool has_build = !(program.flags.empty() && program.libraries.empty() &&
                           program.sources.empty() && program.defines.empty());
  std::vector<ProgramBuild> jobs;
  for (std::size_t i = 0; i < program.files.size(); ++i) {
    const std::string& variant = step.experiment.subject.variants[i].name;
    if (!has(step.experiment.variants, variant) && variant != program.reference) continue;
    const os::Path file = locate(program.files[i], program.folder);
    program.paths[variant] = file;
    if (is_source(file)) program.cards = catalog.cards();
    if (has_build && !is_source(file))
      throw UsageError(
          fmt::format("'build' is only for programs that culab compiles, and {} is not a source "
                      "file; remove 'build'",
                      program.files[i]));
    for (const Strings& flags : find_definitions(program, step, variant))
      jobs.push_back({variant, file, flags});
  }
  os::on_all_cores(jobs.size(), [&](std::size_t i) { prepare(jobs[i], program); });

  for (const ProgramBuild& job : jobs) {
    const auto is_built_twin = [&](const ProgramBuild& other) {
      return other.variant == job.variant && other.executable.failure.empty();
    };
    if (std::ranges::none_of(jobs, is_built_twin)) throw UsageError(job.executable.failure);
    program.executables[{job.variant, job.definitions}] = job.executable;
  }
  refuse_fixed_macros(jobs, step.experiment);
  step.experiment.subject.build = describe_build(jobs, program, step);
  step.sources = find_sources(jobs);
  add_input_files(program, step);
  for (const std::string& name : concat(program.files, program.arguments))
    program.has_python_kernels |= may_define_kernels(os::Path(program.folder) / with_home(name));
  note_revision(step.sources, step.experiment.subject.build);
}

}  // namespace culab
