#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/signals.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace culab::cli {
namespace {

using Command = ExitCode (*)(const Options&);

void declare_run_flags(CLI::App* run, Options& options) {
  run->add_flag("--resume", options.resume, "Finish the run that --out holds")
      ->needs("--out")
      ->excludes("--force");
  run->add_option("--devices", options.devices, "Spread the cases over these GPUs")
      ->type_name("LIST|all");
  run->add_option("--shard", options.shard, "Run only share I of N")->type_name("I/N");
  run->add_flag("--slurm", options.slurm, "Run the shards as a Slurm job array")
      ->excludes("--shard");
  run->add_flag("--profile", options.profile, "Run each case once, unhindered, for Nsight")
      ->excludes("--slurm");
  run->add_flag("--thorough", options.source.thorough,
                "Make every check on every case, however long it takes")
      ->excludes("--profile");
  run->add_flag("--quick", options.source.quick,
                "Check only what is measured: no probes, and no check runs")
      ->excludes("--thorough", "--profile");
  run->add_option("--seed", options.source.seed, "Draw a plugin's random inputs with this seed")
      ->type_name("N");
  run->add_option("--values", options.source.values,
                  "Give a plugin's input harder values, such as x=negative")
      ->type_name("INPUT=PATTERN");
  run->add_flag("--misaligned", options.source.misaligned,
                "Start a plugin's buffers one element past an aligned address");
  run->add_flag("--safe-to-rerun", options.source.safe_to_rerun,
                "Let a program's check runs change files and reach servers");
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
                  "Explain this kernel, and not the longest")
      ->type_name("NAME")
      ->excludes("--profile", "--once");
  run->add_option("--launch", options.source.chosen.launch, "Explain this launch of it, from 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber)
      ->excludes("--profile", "--once");
  run->add_flag("--with-source", options.with_source, "Copy your sources and data into the folder");
}

void declare_capture_flags(CLI::App* capture, Options& options) {
  capture
      ->add_option("PROGRAM", options.target,
                   "A .cu or .py file or an executable, with its arguments after --")
      ->required();
  capture->add_option("--out", options.out, "The new folder")->type_name("DIR")->required();
  capture
      ->add_option("--kernel", options.source.chosen.kernel,
                   "Its name (default: the one that takes longest)")
      ->type_name("NAME");
  capture->add_option("--launch", options.source.chosen.launch, "Which launch of it, from 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  capture
      ->add_option("--type", options.types,
                   "The type of a buffer that culab cannot tell, such as out=float32")
      ->type_name("BUFFER=TYPE")
      ->allow_extra_args(false);
  capture->add_flag("--safe-to-rerun", options.source.safe_to_rerun,
                    "Let the program change files and reach servers");
}

void declare_commands(CLI::App& app, Options& options, Command& chosen) {
  const auto command = [&](const char* name, const char* help, Command function) {
    return app.add_subcommand(name, help)->callback([&chosen, function] { chosen = function; });
  };
  const auto repeatable = [](CLI::App* parent, const char* name, Strings& values, const char* type,
                             const char* help) {
    parent->add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };

  auto* run = command("run", "Run a config or a program, and write its report", cli::run);
  auto* check = command("check", "Validate a config, and list its cases", cli::check);
  auto* capture =
      command("capture", "Save one launch of a program's kernel, to edit, time and tune it alone",
              cli::capture_launch);
  auto* list = command("list", "List the plugins, or describe one", cli::list);
  auto* report = command("report", "Draw a report again from its results", cli::report);
  auto* compare =
      command("compare", "Tell what got faster or slower between two runs", cli::compare);
  auto* merge =
      command("merge", "Join shards, or runs from several cards, into one report", cli::merge);
  auto* create = command("new", "Start an experiment of your own", cli::create);
  auto* doctor = command("doctor", "Check the driver, toolkit, GPUs and plugins", cli::doctor);

  for (auto* reader : {run, check}) {
    reader
        ->add_option("CONFIG", options.target,
                     "A YAML file; a program, with its arguments after --; or a plugin's name, "
                     ".so, .cu or .py")
        ->required();
    reader->add_option("SOLUTIONS", options.solutions,
                       "More solutions to the KernelBench problem that --reference names");
    repeatable(reader, "--only", options.source.only, "EXPERIMENT", "Only this experiment");
    repeatable(reader, "--set", options.source.set, "PARAM=VALUE",
               "Give a parameter a value, a list or a range");
    reader
        ->add_option(
            "--reference", options.reference,
            "The original program, whose output this one must match, or a KernelBench problem")
        ->type_name("FILE");
  }
  for (auto* reader : {run, check, capture}) {
    repeatable(reader, "--source", options.sources, "FILE",
               "Compile this file too, and link it with the program");
    repeatable(reader, "-D", options.macros, "NAME[=VALUE]",
               "Define a macro when compiling the program or plugin");
    repeatable(reader, "-I", options.include_folders, "DIR", "Also look for its headers here");
  }
  declare_capture_flags(capture, options);
  list->add_option("PLUGIN", options.target, "A name, .so, .cu or .py");
  report->add_option("RESULTS", options.target, "A folder, or its results.json")->required();
  report->add_option("--config", options.config, "Take titles, questions and charts from this file")
      ->type_name("FILE");
  compare->add_option("OLD", options.target, "A folder, or its results.json")->required();
  compare->add_option("NEW", options.other, "A folder, or its results.json")->required();
  compare
      ->add_option("--threshold", options.threshold, "The smallest change that counts (default 2%)")
      ->type_name("PERCENT");
  merge->add_option("RESULTS", options.inputs, "Folders, or their results.json")->required();
  create->add_option("NAME", options.target, "The plugin's name, and its folder")->required();

  for (auto* finder : {run, check, list, doctor})
    repeatable(finder, "--plugins", options.plugins, "DIR", "Also look for plugins here");
  for (auto* writer : {run, report, compare, merge}) {
    writer->add_option("--out", options.out, "The folder to write")
        ->type_name("DIR")
        ->required(writer == merge);
    writer->add_flag("--force", options.force, "Replace the results that the folder holds");
  }
  for (auto* judge : {run, merge})
    judge->add_flag("--strict", options.strict,
                    "Exit with 3 if anything was not checked, or has a warning");
  compare->add_flag("--strict", options.strict, "Exit with 3 if any row was not compared");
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

int dispatch(int argc, char** argv) {
  CLI::App app("culab answers questions about CUDA: a YAML file in, a verified report out.",
               "culab");
  app.set_version_flag("--version", "culab " CULAB_VERSION);
  app.require_subcommand(0, 1);
  Options options;
  Command command = nullptr;
  declare_commands(app, options, command);
  if (argc > 1 && argv[1][0] != '-') {
    Strings names;
    for (const CLI::App* known : app.get_subcommands({})) names.push_back(known->get_name());
    if (!has(names, argv[1]))
      throw UsageError("'" + std::string(argv[1]) + "' is not a command; " +
                       suggest(argv[1], names));
  }
  try {
    app.parse(set_arguments_aside(argc, argv, options), argv);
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
