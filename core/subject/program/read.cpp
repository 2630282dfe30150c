#include "subject/program/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "config/build.hpp"

namespace culab::config {
namespace {

/// For their files, without folder or extension as far as that tells them apart. A whole
/// absolute path comes last, since it may hold the user's name.
std::vector<VariantInfo> name_variants(const Node& node, const Strings& files) {
  using Path = std::filesystem::path;
  for (const auto& shorten :
       {+[](const Path& file) { return file.stem(); },
        +[](const Path& file) { return file.filename(); },
        +[](const Path& file) {
          return file.is_absolute() ? file.parent_path().filename() / file.filename() : file;
        },
        +[](const Path& file) { return file; }}) {
    std::vector<VariantInfo> variants;
    for (const std::string& file : files) {
      const std::string name = printable(shorten(file).string());
      if (find_named(variants, name) == nullptr) variants.push_back({name});
    }
    if (variants.size() == files.size()) return variants;
  }
  throw Mistake(node.line, "'program' lists a file twice; keep one");
}

/// Unlike other text, it may be empty.
std::string read_argument(const Node& node, std::string_view what) {
  if (node.kind == Node::scalar) return node.text;
  throw Mistake(
      node.line,
      fmt::format("each value of '{}' must be text; put it in quotes, as in \"{{n}}\"", what));
}

OutputMetric read_metric(const Entry& entry) {
  if (const auto taken = all_metrics({});
      find_named(taken, entry.name) != nullptr || entry.name.starts_with("culab."))
    throw Mistake(entry.line, fmt::format("culab has a metric '{0}' of its own; call this one "
                                          "something else, such as 'printed_{0}'",
                                          entry.name));
  const std::string pattern = read_argument(*entry.value, "metrics");
  const std::size_t hole = pattern.find("{}");
  if (hole == std::string::npos || hole != pattern.rfind("{}"))
    throw Mistake(entry.line, fmt::format("the pattern of '{}' needs one {{}} where the number "
                                          "stands, as in \"Took {{}} ms\"",
                                          entry.name));
  return {entry.name, pattern.substr(0, hole), trimmed(pattern.substr(hole + 2))};
}

void read_inputs(const Section& experiment, Program& program) {
  experiment.read("args", [&](const Node& list) {
    if (list.kind == Node::scalar && contains(list.text, " "))
      throw Mistake(list.line,
                    "'args' is a list with an item for each argument, as in [--size, 5]");
    if (list.kind == Node::list && list.items.empty()) return;
    for (const Node* item : read_list(list, "args"))
      program.arguments.push_back(read_argument(*item, "args"));
  });
  experiment.read("env", [&](const Node& mapping) {
    for (const Entry& entry : read_map(mapping, "'env'"))
      program.environment.push_back(entry.name + "=" + read_argument(*entry.value, "env"));
  });
  experiment.read("stdin", [&](const Node& text) {
    program.input = read_argument(text, "stdin");
    if (!program.input.ends_with('\n')) program.input += '\n';
  });
  experiment.read("stdin_file", [&](const Node& path) {
    if (!program.input.empty()) throw Mistake(path.line, "give 'stdin' or 'stdin_file', not both");
    program.input_file = read_text(path, "stdin_file");
  });
}

void read_comparison(const SubjectNode& node, const SubjectInfo& info, Program& program) {
  node.experiment.read("reference", [&](const Node& value) {
    const auto file = std::ranges::find(program.files, value.text);
    program.reference = file != program.files.end()
                            ? info.variants[file - program.files.begin()].name
                            : read_choice(value, "reference", names_in(info.variants));
  });
  node.experiment.read("outputs", [&](const Node& list) {
    program.outputs.emplace();
    if (list.kind == Node::list && list.items.empty()) return;
    for (const Node* item : read_list(list, "outputs"))
      program.outputs->push_back(
          std::filesystem::path(read_text(*item, "outputs")).lexically_normal());
  });
  node.experiment.read("tolerance", [&](const Node& value) {
    program.tolerance = read_tolerance(value, node.mistakes);
  });
}

bool uses(const Program& program, const std::string& param) {
  const std::string texts = join(program.arguments, "\n") + join(program.environment, "\n") +
                            program.input + program.input_file;
  return has(program.defines, param) || contains(texts, "{" + param + "}");
}

}  // namespace

void require_declared(const Strings& defines, const Strings& params, int line) {
  for (const std::string& name : defines) {
    if (!has(params, name))
      throw Mistake(line, fmt::format("'defines' names '{0}', which is not in 'params'; add it "
                                      "there, or put -D{0} in 'flags'",
                                      name));
  }
}

Closeness read_tolerance(const Node& node, Mistakes& mistakes) {
  const Section section(node, "'tolerance'", {"rel", "abs"}, mistakes);
  const auto read_bound = [](const Node& value, std::string_view what) {
    const double bound = read_number(value, what, Unit::none).real;
    if (bound < 0)
      throw Mistake(value.line, "'{}' cannot be negative; use 0 to require exactly equal numbers",
                    what);
    return bound;
  };
  Closeness closeness;
  section.read("rel", closeness.relative, read_bound);
  section.read("abs", closeness.absolute, read_bound);
  closeness.of_whole = closeness.relative;
  return closeness;
}

Program read_program(const SubjectNode& node, SubjectInfo& info) {
  const Section& experiment = node.experiment;
  const Node& files = node.value;
  Mistakes& mistakes = node.mistakes;
  const std::size_t mistakes_before = mistakes.count();
  Program program{.folder = canonical(std::filesystem::path(node.source.folder) / ".")};
  for (const Node* item : read_list(files, "program"))
    program.files.push_back(read_text(*item, "program"));
  info = {.variants = name_variants(files, program.files)};
  info.name = info.variants[0].name;

  const std::vector<ProgramParam> params = read_program_params(experiment, node.overrides);
  read_inputs(experiment, program);
  read_comparison(node, info, program);
  experiment.read("once", [&](const Node& value) { program.once = read_flag(value, "once"); });
  experiment.read("safe_to_rerun", [&](const Node& value) {
    program.safe_to_rerun = read_flag(value, "safe_to_rerun");
  });
  program.once |= node.source.once;
  program.safe_to_rerun |= node.source.safe_to_rerun;
  experiment.read("build", [&](const Node& value) {
    const Section build = build_section(value, mistakes);
    program.flags = read_words(build, "flags");
    program.libraries = read_words(build, "libraries");
    program.sources = read_words(build, "sources");
    program.defines = read_words(build, "defines");
    require_declared(program.defines, names_in(params), value.line);
  });
  experiment.read("metrics", [&](const Node& mapping) {
    for (const Entry& entry : read_map(mapping, "'metrics'")) {
      mistakes.attempt([&] { program.metrics.push_back(read_metric(entry)); });
      info.metrics.push_back({entry.name, entry.value->text});
    }
  });

  const bool sound = mistakes.count() == mistakes_before;
  for (const ProgramParam& param : params) {
    info.params.push_back(param.info);
    if (!param.info.required) program.only_tuned.push_back(param.name);
    program.spellings[param.name] = param.spellings;
    if (!sound || uses(program, param.name)) continue;
    mistakes.add(
        param.line,
        fmt::format("the parameter '{0}' is never passed to the program; write \"{{{0}}}\" in "
                    "'args', 'stdin' or 'env', or list it in 'build: {{defines: [{0}]}}'",
                    param.name));
  }
  return program;
}

}  // namespace culab::config
