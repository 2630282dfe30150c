// The commands. Each gives its exit code, or throws.
#pragma once

#include <cstdint>

#include "config/source.hpp"
#include "model/plan.hpp"

namespace culab::cli {

enum ExitCode : std::uint8_t {
  success = 0,
  failure = 1,
  bad_usage = 2,
  nothing_ran = 3,
  interrupted = 130
};

/// What the command line said. Each command reads its own part.
struct Options {
  std::string target;  // A config, plugin, name or results, as the command takes.
  std::string other;
  Strings inputs;
  Strings arguments;                         // For a program: all that follows --.
  Strings sources, macros, include_folders;  // --source, -D and -I.
  std::string reference;
  Strings solutions;  // Those that follow the target.
  Strings types;      // For capture.
  std::string out, config;
  Strings plugins;
  std::string devices, shard;
  std::string threshold = "2%";
  bool strict = false, resume = false, force = false, slurm = false, profile = false,
       with_source = false;
  config::Source source;  // Only its flags, such as --set and --thorough.
};

ExitCode run(const Options& options);
ExitCode check(const Options& options);
ExitCode capture_launch(const Options& options);
ExitCode list(const Options& options);
ExitCode report(const Options& options);
ExitCode compare(const Options& options);
ExitCode merge(const Options& options);
ExitCode create(const Options& options);
ExitCode doctor(const Options& options);

/// The plan of the config, program or plugin that the command line names.
Plan load_plan(const Options& options);

/// The arguments with which another culab finds the same config and plugins.
Strings target_arguments(const Options& options);

}  // namespace culab::cli
