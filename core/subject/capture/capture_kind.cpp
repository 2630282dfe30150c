#include "subject/capture/capture_kind.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "build/nvcc.hpp"
#include "config/build.hpp"
#include "passes/passes.hpp"
#include "passes/probes/probes.hpp"
#include "space/constraints.hpp"
#include "subject/capture/replayer.hpp"
#include "subject/plugin/parts.hpp"
#include "subject/program/read.hpp"
#include "subject/subject.hpp"

namespace culab {
namespace {

using config::Mistake;
using config::Node;

class CaptureSubject : public Subject {
 public:
  explicit CaptureSubject(Replay replay) : replay_(std::move(replay)) {}

  void build(Step& step, Catalog& catalog) override;
  [[nodiscard]] bool runs_variants_together() const override { return true; }

  std::unique_ptr<Executor> executor_for(const Step& /*step*/, const Job& /*job*/,
                                         Station& station) override {
    return replay_executor(replay_, station);
  }

  [[nodiscard]] Passes passes() const override {
    // A capture has one size and one set of values, so of the probes only the tools are left.
    const Pass probe = [this](Bench& bench) {
      std::vector<Evidence> rows = probes_->run(bench);
      for (Evidence& row : rows)
        std::erase_if(row.not_checked, [](const Gap& gap) { return gap.check == "values"; });
      return rows;
    };
    return {.after_measuring = {read_counters, confirm_suspicions, verify_alone, sanitize_variants,
                                probe}};
  }

 private:
  void compile_original(int architecture);

  Replay replay_;
  std::unique_ptr<Probes> probes_;
};

/// Machine code runs only on cards of the architecture that it was captured on.
void CaptureSubject::compile_original(int architecture) {
  const capture::Launch& launch = replay_.stored.launch;
  if (launch.source.empty())
    throw UsageError(
        fmt::format("the kernel was captured on sm_{}, and the capture has no source to compile "
                    "for this GPU, which is sm_{}. Capture it again on this GPU",
                    launch.architecture, architecture));
  const os::Path folder = replay_.stored.folder / original_sources;
  replay_.order.captured_code =
      compile({Product::cubin, {folder / launch.source}, launch.flags, {}, folder, {architecture}})
          .file;
}

void CaptureSubject::build(Step& step, Catalog& catalog) {
  replay_.find_plugin(catalog);
  const int captured_on = replay_.stored.launch.architecture;
  const int architecture = catalog.cards().empty() ? captured_on : catalog.cards()[0];
  replay_.build.cards = {architecture};
  if (architecture != captured_on) compile_original(architecture);

  Experiment& experiment = step.experiment;
  BuildInfo& build = experiment.subject.build;
  build = {.architectures = {fmt::format("sm_{}", architecture)}, .digest = replay_.stored.digest};
  experiment.files["the capture"] = replay_.stored.digest;
  if (!replay_.source.empty()) {
    const Compiled compiled = replay_.compile_source(step.sweep.at(0));
    for (const std::string& name : replay_.build.defines)
      refuse_redefined(name, compiled.warnings, replay_.source);
    build.flags = compiled.flags;
    build.digest = digest(build.digest + compiled.digest);
    build.source_digest = compiled.source_digest;
    build.debug = has(replay_.build.flags, "-G");
    step.sources = compiled.sources;
  }
  probes_ = std::make_unique<Probes>(step, [](const Params& /*any*/) { return true; });
}

/// What it leaves out stays as it was captured.
Strings read_shape(const Node& node, const Replay& replay, config::Mistakes& mistakes) {
  const config::Section section(node, "'launch'", {"grid", "block", "shared"}, mistakes);
  const capture::Shape& captured = replay.stored.launch.shape;
  Strings shape;
  const auto add = [&](const char* key, std::span<const unsigned> extents) {
    const std::size_t first = shape.size();
    for (const unsigned extent : extents) shape.push_back(std::to_string(extent));
    section.read(key, [&](const Node& list) {
      const std::vector<const Node*> items = config::read_list(list, key);
      if (items.size() > extents.size())
        throw Mistake(list.line, "'{}' takes at most {}; put an expression with a comma in quotes",
                      key, count_of(extents.size(), "value"));
      for (std::size_t index = 0; index < extents.size(); ++index) {
        const std::string text = index < items.size() ? config::read_text(*items[index], key) : "1";
        try {
          const Constraints parsed({text}, replay.info);
        } catch (const UsageError& error) {
          throw Mistake(list.line, "in '{}', {}", text, error.what());
        }
        shape[first + index] = text;
      }
    });
  };
  add("grid", captured.grid);
  add("block", captured.block);
  add("shared", {&captured.shared_bytes, 1});
  return shape;
}

void read_types(const Node& node, Replay& replay) {
  const Strings known = names_in(capture::element_types());
  const std::vector<capture::Block>& blocks = replay.stored.launch.blocks;
  for (const config::Entry& entry : config::read_map(node, "'types'")) {
    const capture::Block* block = find_named(blocks, entry.name);
    if (block == nullptr)
      throw Mistake(entry.line, "the capture has no buffer '{}'; {}", entry.name,
                    suggest(entry.name, names_in(blocks)));
    replay.order.types[block - blocks.data()] =
        config::read_choice(*entry.value, entry.name, known);
  }
}

void read_edit(const config::SubjectNode& node, Replay& replay) {
  const config::Section& experiment = node.experiment;
  Program& build = replay.build;
  experiment.read("source", [&](const Node& value) {
    replay.source =
        (os::Path(build.folder) / with_home(config::read_text(value, "source"))).lexically_normal();
    if (!is_regular_file(replay.source))
      throw Mistake(value.line, "there is no file {}; paths start at the config's folder",
                    replay.source.string());
  });
  experiment.read("build", [&](const Node& value) {
    const config::Section section = config::build_section(value, node.mistakes);
    section.refuse({"libraries", "sources"},
                   "cannot be used with a capture, since its one source file is compiled alone and "
                   "not linked");
    build.flags = config::read_words(section, "flags");
    build.defines = config::read_words(section, "defines");
    config::require_declared(build.defines, names_in(replay.info.params), value.line);
  });
  experiment.read("launch", [&](const Node& value) {
    replay.shape = read_shape(value, replay, node.mistakes);
  });
}

void read_capture(const config::SubjectNode& node, Step& step) {
  const os::Path folder = canonical(os::Path(node.source.folder) / ".");
  std::optional<Replay> opened;
  try {
    opened.emplace(open_capture(
        (folder / with_home(config::read_text(node.value, "capture"))).lexically_normal()));
  } catch (const UsageError& error) {
    throw Mistake(node.value.line, error.what());
  }
  Replay& replay = *opened;
  SubjectInfo& info = replay.info;
  info.name = short_kernel_name(replay.stored.launch.symbol.c_str());
  replay.build.folder = folder;
  const std::vector<config::ProgramParam> params =
      config::read_program_params(node.experiment, node.overrides);
  for (const config::ProgramParam& param : params) {
    info.params.push_back(param.info);
    replay.build.spellings[param.name] = param.spellings;
  }
  read_edit(node, replay);
  for (const config::ProgramParam& param : params) {
    const auto names_it = [&](const auto& identifier) { return identifier.second == param.name; };
    if (!has(replay.build.defines, param.name) &&
        std::ranges::none_of(identifiers_in(join(replay.shape, " ")), names_it))
      node.mistakes.add(param.line,
                        fmt::format("the parameter '{0}' is never passed to the kernel; use it in "
                                    "'launch', or list it in 'build: {{defines: [{0}]}}'",
                                    param.name));
  }
  node.experiment.read("types", [&](const Node& value) { read_types(value, replay); });
  node.experiment.read("tolerance", [&](const Node& value) {
    const Closeness tolerance = config::read_tolerance(value, node.mistakes);
    replay.order.relative = tolerance.relative;
    replay.order.absolute = tolerance.absolute;
  });

  info.variants = {{capture::captured_variant, "The kernel as the program launched it"}};
  if (!replay.source.empty())
    info.variants.push_back(
        {capture::edited_variant, "The kernel in " + replay.source.filename().string()});
  // No parameter is a size that probes might vary.
  info.kernels = {{replay.source.filename(), info.name, names_in(info.params)}};
  step.experiment.subject = info;
  step.subject = std::make_shared<CaptureSubject>(std::move(replay));
}

}  // namespace

config::SubjectKind capture_kind() {
  return {"capture",
          {"source", "launch", "types", "tolerance"},
          [](const os::Path& /*path*/, bool /*has_arguments*/) { return false; },
          read_capture};
}

}  // namespace culab
