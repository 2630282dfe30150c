#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/signals.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/terminal.hpp"

namespace culab::cli {
namespace {

using Command = ExitCode (*)(const Options&);

void repeatable(CLI::App* parent, const char* name, Strings& values, const char* type,
                const char* help) {
  parent->add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void declare_run_flags(CLI::App* run, Options& options) {
  run->add_flag("--resume", options.resume,
                "Finish the interrupted run in the folder that --out names")
      ->needs("--out")
      ->excludes("--force");
  run->add_option("--devices", options.devices, "Spread the cases over these GPUs")
      ->type_name("LIST|all");
  run->add_option("--shard", options.shard, "Split the cases into N shards, and run only shard I")
      ->type_name("I/N");
  run->add_flag("--slurm", options.slurm, "Run the shards as a Slurm job array")
      ->excludes("--shard");
  run->add_flag("--profile", options.profile,
                "Run each variant once with no checks or timing, for Nsight")
      ->excludes("--slurm");
  run->add_flag("--thorough", options.source.thorough,
                "Make every check on every case, however long it takes")
      ->excludes("--profile");
  run->add_flag("--quick", options.source.quick,
                "Try no other inputs on a plugin, and skip a program's check runs")
      ->excludes("--thorough", "--profile");
  run->add_option("--seed", options.source.seed, "Generate a plugin's random inputs with this seed")
      ->type_name("N");
  run->add_option("--values", options.source.values,
                  "Fill one input of a plugin with edge cases, such as x=negative")
      ->type_name("INPUT=PATTERN");
  run->add_flag("--misaligned", options.source.misaligned,
                "Start a plugin's buffers one element past an aligned address");
  run->add_flag("--safe-to-rerun", options.source.safe_to_rerun,
                "Let a program's check runs change files and use the network");
  run->add_option("--timeout", options.source.timeout,
                  "End a program or a variant that takes longer, such as 90s")
      ->type_name("TIME");
  run->add_flag("--once", options.source.once,
                "Run each program only once, with no trace or sanitizer")
      ->excludes("--thorough", "--quick");
  run->add_flag("--explain", options.source.explain,
                "Read hardware counters, and say why kernels are slow")
      ->excludes("--profile", "--once");
  run->add_option("--kernel", options.source.chosen.kernel,
                  "Explain this kernel (default: those that take longest)")
      ->type_name("NAME")
      ->excludes("--profile", "--once");
  run->add_option("--launch", options.source.chosen.launch,
                  "Explain the Nth launch of the kernel, counting from 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber)
      ->excludes("--profile", "--once");
  run->add_flag("--with-source", options.with_source,
                "Copy your sources and data into the report's folder");
}

void declare_capture_flags(CLI::App* capture, Options& options) {
  capture
      ->add_option("PROGRAM", options.target,
                   "A .cu or .py file or an executable, with its arguments after --")
      ->required();
  capture->add_option("--out", options.out, "The new folder to save the launch in")
      ->type_name("DIR")
      ->required();
  capture
      ->add_option("--kernel", options.source.chosen.kernel,
                   "The kernel's name (default: the one that takes longest)")
      ->type_name("NAME");
  capture
      ->add_option("--launch", options.source.chosen.launch,
                   "Save the Nth launch of the kernel, counting from 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  repeatable(capture, "--type", options.types, "BUFFER=TYPE",
             "A buffer's element type, if culab cannot tell it, such as out=float32");
  capture->add_flag("--safe-to-rerun", options.source.safe_to_rerun,
                    "Let the program change files and use the network");
}

/// What `run` and `check` are given.
void declare_target(CLI::App* reader, Options& options) {
  reader
      ->add_option("CONFIG", options.target,
                   "A YAML config; a program, with its arguments after --; or a plugin's name, "
                   ".so, .cu or .py")
      ->required();
  reader->add_option("SOLUTIONS", options.solutions,
                     "More solutions to the KernelBench problem that --reference names");
  repeatable(reader, "--only", options.source.only, "EXPERIMENT",
             "Use only this experiment of the config");
  repeatable(reader, "--set", options.source.set, "PARAM=VALUE",
             "Give a parameter a value, a list or a range");
  reader
      ->add_option(
          "--reference", options.reference,
          "The original program, whose output this one must match, or a KernelBench problem")
      ->type_name("FILE");
}

void declare_commands(CLI::App& app, Options& options, Command& chosen) {
  const auto command = [&](const char* name, const char* help, Command function) {
    return app.add_subcommand(name, help)->callback([&chosen, function] { chosen = function; });
  };

  auto* run =
      command("run", "Check and time a program, plugin or config, and write a report", cli::run);
  auto* check =
      command("check", "Validate and compile a config, and list what it would run", cli::check);
  auto* capture =
      command("capture", "Save one kernel launch of a program, to edit and time it alone",
              cli::capture_launch);
  auto* list = command("list", "List the installed plugins, or describe one", cli::list);
  auto* report =
      command("report", "Write a report again from stored results, without running", cli::report);
  auto* compare =
      command("compare", "Tell what got faster or slower between two runs", cli::compare);
  auto* merge =
      command("merge", "Join shards, or runs from several GPUs, into one report", cli::merge);
  auto* create = command("new", "Write an example plugin and config, to compare your own kernels",
                         cli::create);
  auto* doctor =
      command("doctor", "Check that the driver, toolkit, GPUs and plugins work", cli::doctor);

  run->footer(help::run);
  check->footer(help::check);
  capture->footer(help::capture);
  list->footer(help::list);
  report->footer(help::report);
  compare->footer(help::compare);
  merge->footer(help::merge);
  create->footer(help::create);

  for (auto* reader : {run, check}) declare_target(reader, options);
  for (auto* reader : {run, check, capture}) {
    repeatable(reader, "--source", options.sources, "FILE",
               "Compile this file too, and link it with the program");
    repeatable(reader, "-D", options.macros, "NAME[=VALUE]",
               "Define a macro when compiling the program or plugin");
    repeatable(reader, "-I", options.include_folders, "DIR",
               "Also look for headers here when compiling");
  }
  declare_capture_flags(capture, options);
  list->add_option("PLUGIN", options.target, "A plugin's name, or its .so, .cu or .py file");
  report->add_option("RESULTS", options.target, "A run's folder, or its results.json")->required();
  report->add_option("--config", options.config, "Take titles, questions and charts from this file")
      ->type_name("FILE");
  compare->add_option("OLD", options.target, "The old run's folder, or its results.json")
      ->required();
  compare->add_option("NEW", options.other, "The new run's folder, or its results.json")
      ->required();
  compare
      ->add_option("--threshold", options.threshold,
                   "The smallest change in time that counts (default 2%)")
      ->type_name("PERCENT");
  merge->add_option("RESULTS", options.inputs, "The runs' folders, or their results.json")
      ->required();
  create->add_option("NAME", options.target, "The plugin's name, and its folder")->required();

  for (auto* finder : {run, check, list, doctor})
    repeatable(finder, "--plugins", options.plugins, "DIR", "Also look for plugins here");
  for (auto* writer : {run, report, compare, merge}) {
    writer->add_option("--out", options.out, "The folder to write the report to")
        ->type_name("DIR")
        ->required(writer == merge);
    writer->add_flag("--force", options.force, "Replace the results that the folder holds");
  }
  for (auto* judge : {run, merge})
    judge->add_flag("--strict", options.strict,
                    "Exit with 3 if anything was not checked, or has a warning");
  compare->add_flag("--strict", options.strict,
                    "Exit with 3 unless a regression can be ruled out for every result");
  declare_run_flags(run, options);
}
/// Gives how many words are left for culab. In `culab run -- FILE`, the mark only ends the flags.
int set_arguments_aside(int argc, char** argv, Options& options) {
  const Strings words(argv, argv + argc);
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end() || !has({"run", "check", "capture"}, words[1])) return argc;

  const auto count = static_cast<int>(mark - words.begin());
  CLI::App trial;
  Options before_mark;
  Command ignored = nullptr;
  declare_commands(trial, before_mark, ignored);
  try {
    trial.parse(count, argv);
  } catch (const CLI::ParseError&) {
    return argc;
  }
  options.arguments.assign(mark + 1, words.end());
  return count;
}

std::string explain_extra_word(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  const std::string word = app.remaining(true).at(0);
  Strings flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) flags.push_back(option->get_name());
  }
  const bool takes_more = has(flags, "--set");
  return fmt::format("{} does not take '{}'; {}{}", command.get_name(), word, suggest(word, flags),
                     takes_more
                         ? ". A parameter is given as --set NAME=VALUE, a program's own arguments "
                           "go after --, and flags for nvcc go in a config, under 'build'"
                         : "");
}

int dispatch(int argc, char** argv) {
  CLI::App app(help::summary, "culab");
  app.set_version_flag("--version", "culab " CULAB_VERSION);
  app.require_subcommand(0, 1);
  Options options;
  Command command = nullptr;
  declare_commands(app, options, command);
  app.footer(help::overview);  // Only now, or each command would inherit it.
  if (argc > 1 && argv[1][0] != '-') {
    Strings names;
    for (const CLI::App* known : app.get_subcommands({})) names.push_back(known->get_name());
    if (!has(names, argv[1]) && std::filesystem::is_regular_file(argv[1]))
      throw UsageError("a command must come first: culab run " + shell_word(argv[1]));
    if (!has(names, argv[1]))
      throw UsageError("'" + std::string(argv[1]) + "' is not a command; " +
                       suggest(argv[1], names));
  }
  try {
    app.parse(set_arguments_aside(argc, argv, options), argv);
  } catch (const CLI::ExtrasError&) {
    throw UsageError(explain_extra_word(app));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  if (command == nullptr) throw UsageError(app.help());
  const os::Path config = os::Path(options.target) / "config.yaml";
  if ((command == cli::run || command == cli::check) && exists(config)) options.target = config;
  return command(options);
}

}  // namespace
}  // namespace culab::cli

int main(int argc, char** argv) {
  using namespace culab;
  os::catch_interruptions();
  try {
    return cli::dispatch(argc, argv);
  } catch (const os::Interrupted&) {
    return cli::interrupted;
  } catch (const UsageError& error) {
    cli::complain(error.what());
    return cli::bad_usage;
  } catch (const std::exception& error) {
    cli::complain(error.what());
    return cli::failure;
  }
}
