// culab capture: from a program to a folder that holds one of its launches as an experiment.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "build/program_files.hpp"
#include "capture/order.hpp"
#include "cli/build_flags.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "model/json.hpp"
#include "subject/capture/folder.hpp"
#include "subject/capture/sources.hpp"
#include "subject/capture/taking.hpp"
#include "subject/capture/types.hpp"
#include "subject/program/parts.hpp"
#include "subject/program/program_kind.hpp"

namespace culab::cli {
namespace {

constexpr const char* stored_folder = "capture";

/// Removes what was made, unless it is kept.
class NewFolder {
 public:
  explicit NewFolder(const os::Path& path) : path_(absolute(path)), existed_(exists(path_)) {
    if (existed_ && !(is_directory(path_) && std::filesystem::is_empty(path_)))
      throw UsageError(fmt::format(
          "{} exists, and may hold an edit; remove it, or give --out a new folder", path.string()));
    create_directories(path_ / stored_folder);
    path_ = canonical(path_);
  }
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder() {
    if (kept_) return;
    os::remove_tree(path_);
    std::error_code ignored;
    if (existed_) create_directory(path_, ignored);
  }

  [[nodiscard]] const os::Path& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  os::Path path_;
  bool existed_, kept_ = false;
};

/// For an executable, --source, -D and -I only tell how its kernel was compiled.
Plan plan_for_capture(Options options) {
  if (!is_program_file(options.target) &&
      (exists(os::Path(options.target)) || options.arguments.empty()))
    throw UsageError(fmt::format(
        "{} is not a program; give a .cu file with a main(), an executable, or a .py file",
        options.target));
  if (!is_source(options.target)) options.sources = options.macros = options.include_folders = {};
  options.source.in_background = true;
  return load_plan(options);
}

std::vector<SourceBuild> candidates_for(const Options& options, const os::Path& executable) {
  std::vector<SourceBuild> builds;
  for (const std::string& file :
       concat(is_source(options.target) ? Strings{options.target} : Strings{}, options.sources))
    builds.push_back(
        {absolute(os::Path(file)), std::filesystem::current_path(), compiler_flags(options)});
  return builds.empty() ? find_compile_commands(executable) : builds;
}

void apply_types(const Strings& assignments, capture::Launch& launch) {
  const Strings known = names_in(capture::element_types());
  for (const std::string& assignment : assignments) {
    const std::string name = assignment.substr(0, assignment.rfind('=')),
                      type = assignment.substr(assignment.rfind('=') + 1);
    capture::Block* block = find_named(launch.blocks, name);
    if (block == nullptr)
      throw UsageError(fmt::format("--type: the launch has no buffer '{}'; {}", name,
                                   suggest(name, names_in(launch.blocks))));
    if (!has(known, type))
      throw UsageError(
          fmt::format("--type: '{}' is not a known type; {}", type, suggest(type, known)));
    block->type = type;
  }
}

/// JSON's quotes are YAML's too.
std::string in_quotes(const std::string& text) {
  return trimmed(to_json_line(text));
}

std::string config_for(const capture::Launch& launch, const CopiedSource& source,
                       const std::string& program) {
  const std::string kernel = short_kernel_name(launch.symbol.c_str());
  std::string text = fmt::format("title: {}\nexperiments:\n  - capture: {}\n",
                                 in_quotes(kernel + ", captured from " + program), stored_folder);
  if (source.file.empty()) return text;
  Strings flags, types;
  std::ranges::transform(source.flags, std::back_inserter(flags), in_quotes);
  text += fmt::format(
      "    question: Is the edit right, and is it faster?\n    source: {}\n    build: {{flags: "
      "[{}]}}\n"
      "    # The shape of the edit's launch. These may be expressions of parameters, which 'tune' "
      "can search.\n"
      "    launch: {{grid: [{}], block: [{}], shared: {}}}\n",
      in_quotes(source.file), join(flags, ", "), fmt::join(launch.shape.grid, ", "),
      fmt::join(launch.shape.block, ", "), launch.shape.shared_bytes);
  for (const capture::Block& block : launch.blocks) {
    if (block.changed && !block.holds_pointers && block.type == capture::unknown_type)
      types.push_back(in_quotes(block.name) + ": bytes");
  }
  if (types.empty()) return text;
  return text + fmt::format(
                    "    # These outputs are of unknown type, and must match exactly. A type such "
                    "as float32 allows for rounding.\n"
                    "    types: {{{}}}\n",
                    join(types, ", "));
}

void tell_outcome(const capture::Launch& launch, const CopiedSource& source, const os::Path& out) {
  const auto& [grid, block, shared_bytes] = launch.shape;
  say(
      fmt::format("Captured {}, on a grid of {} with blocks of {}. Replayed alone, it gives the "
                  "same output as in the program.",
                  short_kernel_name(launch.symbol.c_str()), format_shape(grid[0], grid[1], grid[2]),
                  format_shape(block[0], block[1], block[2])));
  if (source.file.empty()) {
    say(fmt::format(
        "It cannot be edited, since {}.\nTo time and explain it: culab run {} --explain",
        source.problem, shell_word(out.string())));
  } else {
    say(fmt::format("Edit {}, and then: culab run {}", (out / source.to_edit).string(),
                    shell_word(out.string())));
  }
}

}  // namespace

ExitCode capture_launch(const Options& options) {
  const Plan plan = plan_for_capture(options);
  const Step& step = plan.steps.at(0);
  NewFolder folder(options.out);
  const os::Path stored = folder.path() / stored_folder;
  Station station{.on_card = [](const Card& /*card*/) {},
                  .show = [](const std::string& /*variant*/, const std::string& /*activity*/) {}};
  capture::Launch launch =
      take_launch(step, options.source.chosen, station, stored, [](double bytes) {
        say(fmt::format("Saving {} of memory.", format_quantity(bytes, Unit::bytes)));
      });

  const Program& program = static_cast<const ProgramSubject&>(*step.subject).program();
  const os::Path executable =
      executable_for({step, program, {}, step.experiment.variants[0], station}).command.back();
  describe_blocks(launch, stored, executable);
  apply_types(options.types, launch);
  Catalog catalog({});
  prove_launch(launch, stored, station, catalog);

  const CopiedSource source =
      copy_source_of(launch.symbol, launch.architecture, candidates_for(options, executable),
                     stored / original_sources);
  for (const std::string& file : source.files)
    os::write_file(folder.path() / file, os::read_file(stored / original_sources / file));
  launch.source = source.file;
  launch.flags = source.flags;
  seal_capture(stored, launch);
  os::write_file(folder.path() / "config.yaml",
                 config_for(launch, source, os::Path(options.target).filename()));
  folder.keep();
  tell_outcome(launch, source, options.out);
  return success;
}

}  // namespace culab::cli
