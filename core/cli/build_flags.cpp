#include "cli/build_flags.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "build/nvcc.hpp"
#include "build/program_files.hpp"

namespace culab::cli {
namespace {

void require_source(const std::string& name) {
  if (!is_source(name))
    throw UsageError(
        fmt::format("--source takes a .cu, .cpp or .c file, not '{}'. Headers are found with -I, "
                    "and objects and libraries go in a config's 'build: {{libraries: [...]}}'",
                    name));
  if (!is_regular_file(os::Path(with_home(name)))) throw UsageError("there is no file " + name);
}

}  // namespace

Strings compiler_flags(const Options& options) {
  Strings flags;
  for (const std::string& macro : options.macros) flags.push_back("-D" + macro);
  for (const std::string& folder : options.include_folders) flags.push_back("-I" + folder);
  return flags;
}

void check_build_flags(const Options& options, bool is_config) {
  const Strings flags = compiler_flags(options);
  const bool has_sources = !options.sources.empty();
  if (flags.empty() && !has_sources) return;

  const std::string& given = has_sources ? options.sources[0] : flags[0];
  const std::string flag = has_sources ? "--source" : given.substr(0, 2);
  if (is_config)
    throw UsageError(
        fmt::format("{} is for a source file on the command line, and {} is a config. Give its "
                    "experiment 'build: {{{}: [{}]}}'",
                    flag, options.target, has_sources ? "sources" : "flags", given));
  if (!is_source(options.target))
    throw UsageError(
        fmt::format("{} is for a .cu, .cpp or .c file, and culab does not compile {}. A program's "
                    "own arguments go after --",
                    flag, options.target));
  // nvcc would take the next flag for the value.
  if (has(flags, "-D") || has(flags, "-I"))
    throw UsageError("-D and -I need a value, as in -DBLOCK=32 and -Iinclude");
  if (!has_sources) return;

  for (const std::string& source : concat({options.target}, options.sources))
    require_source(source);
  if (!is_program_file(options.target))
    throw UsageError(
        fmt::format("--source is for a program, and {} is a plugin or has no main(). Name the file "
                    "with main() first; a plugin must #include its other sources",
                    options.target));
}

}  // namespace culab::cli
