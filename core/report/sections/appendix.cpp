// The end of a report: the machine, the method, and how to run it again.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyse/peaks.hpp"
#include "report/sections/sections.hpp"

namespace culab {
namespace {

std::string describe(const Card& card) {
  std::string text = fmt::format("{} ({}, card {}): {} multiprocessors, {} of memory", card.name,
                                 card.architecture, card.id, card.multiprocessors,
                                 format_quantity(card.memory, Unit::bytes));
  if (card.peak_bandwidth > 0)
    text += " with a peak of " + format_quantity(card.peak_bandwidth, Unit::bytes_per_second);
  for (const Arithmetic unit : {Arithmetic::fp32, Arithmetic::fp64}) {
    if (const auto peak = peak_of(card, unit))
      text += fmt::format(", {} in {}", format_quantity(*peak, Unit::flops), label_of(unit));
  }
  if (card.link_bandwidth > 0)
    text += ", a PCIe link of " + format_quantity(card.link_bandwidth, Unit::bytes_per_second);
  return text + fmt::format(", {} of L2; driver {} for CUDA {}",
                            format_quantity(card.l2_cache, Unit::bytes),
                            card.driver.empty() ? "of unknown version" : card.driver, card.cuda);
}

std::string describe(const SubjectInfo& plugin) {
  const BuildInfo& build = plugin.build;
  if (is_program(plugin)) {
    return "**Programs**: " + markdown::text(build.flags.empty()
                                                 ? "run as they were given"
                                                 : "compiled by nvcc with " + build.flags);
  }
  if (plugin.python)
    return fmt::format("**Python** for {}: {}", markdown::code(plugin.name),
                       markdown::text(build.compiler));
  Strings parts{build.compiler,
                build.architectures.empty() ? "" : "for " + listed(build.architectures),
                build.debug ? "a debug build" : "optimised",
                build.flags.empty() ? "" : "with " + build.flags};
  std::erase(parts, "");
  return fmt::format("**{}** {}: {}", plugin.kind == "capture" ? "Capture of" : "Plugin",
                     markdown::code(plugin.name), markdown::text(join(parts, ", ")));
}

std::string describe_revision(const BuildInfo& build) {
  if (build.commit.empty()) return "";
  return fmt::format("; from commit {}{}", markdown::code(build.commit.substr(0, 12)),
                     build.edited ? ", with edits that were not committed" : "");
}

Strings machine_lines(const Run& run) {
  Strings lines;
  for (const Card& card : run.machine.cards)
    lines.push_back("**GPU**: " + markdown::text(describe(card)));
  if (lines.empty()) lines.emplace_back("**GPU**: none was used");
  lines.push_back(fmt::format("**Host**: {}, {}", markdown::text(run.machine.cpu),
                              markdown::text(run.machine.system)));
  for (const Experiment& experiment : run.experiments) {
    Strings own{describe(experiment.subject) + describe_revision(experiment.subject.build)};
    for (const auto& [name, digest] : experiment.files)
      own.push_back(
          fmt::format("**Data** {}: digest {}", markdown::code(name), markdown::text(digest)));
    for (const std::string& line : own) add_once(lines, line);
  }
  return lines;
}

std::string describe_timing(const View& view) {
  std::set<std::string> timers;
  std::size_t samples = 0, outliers = 0, throttled = 0;
  double clock = 0;
  for (const Result& result : view.rows) {
    if (!result.timing) continue;
    const Timing& timing = *result.timing;
    const auto names = words("", "CUPTI's kernel timestamps", "CUDA events", "the wall clock");
    const bool device = on_device(view.experiment.subject, result.variant);
    timers.insert(device ? fmt::format("{} with a {} L2",
                                       names.at(static_cast<std::size_t>(timing.timer)),
                                       name_of(timing.cache))
                         : "the wall clock on the host");
    samples += timing.samples;
    outliers += timing.outliers;
    throttled += timing.throttled;
    if (timing.sm_clock > 0) clock = clock > 0 ? std::min(clock, timing.sm_clock) : timing.sm_clock;
  }
  if (timers.empty()) return "";
  const int repeats = view.experiment.measure.repeats;
  return fmt::format("{} was timed by {}{}: {}, with {} set aside as far outliers{}.{}",
                     markdown::code(view.experiment.name), listed({timers.begin(), timers.end()}),
                     repeats > 1 ? fmt::format(", in {} processes", repeats) : "",
                     count_of(samples, "sample"), count_text(outliers),
                     throttled > 0 ? fmt::format(" and {} flagged for throttling", throttled) : "",
                     clock > 0 ? fmt::format(" The driver reported a clock of at least {} MHz.",
                                             format_quantity(clock / 1e6, Unit::none))
                               : "");
}

std::string describe_verification(const Run& run) {
  std::string text =
      "Each variant first ran once with its outputs filled with a marker value, such as NaN, and "
      "with guard zones around its buffers. That shows missing and stray writes. *Verified* means "
      "that its output was then checked and right.";
  if (std::ranges::any_of(run.results,
                          [](const Result& result) { return result.checked_runs > 1; }))
    text +=
        " Those that were timed were checked again in later runs, with other marker values, and "
        "left their inputs unchanged.";
  Strings thorough;
  for (const Experiment& experiment : run.experiments) {
    if (experiment.thorough) thorough.push_back(markdown::code(experiment.name));
  }
  if (!thorough.empty())
    text += fmt::format(
        " In {}, each also ran alone in a fresh process and, if on the GPU, under "
        "compute-sanitizer.",
        listed(thorough));
  return text;
}

bool runs_programs(const Experiment& experiment) {
  return is_program(experiment.subject);
}

Strings method_lines(const Run& run) {
  Strings lines;
  if (!std::ranges::all_of(run.experiments, runs_programs)) lines = {describe_verification(run)};
  for (const Experiment& experiment : run.experiments) {
    if (!runs_programs(experiment)) lines.push_back(describe_timing(view_of(run, experiment)));
  }
  std::erase(lines, "");
  if (lines.size() > 1) {
    lines.insert(lines.begin() + 1,
                 "Only variants that passed were timed, after warm-up and in turn. Each time is "
                 "the mean over all samples but far outliers, per run, and ± is its 95% interval. "
                 "That covers the spread between "
                 "processes only where there were several.");
  }
  if (std::ranges::any_of(run.experiments, runs_programs))
    lines.emplace_back(
        "A program's output and its process time are from one plain run, unless the report says "
        "that this run was traced. The timeline, the times of kernels and each check are from "
        "separate runs, so their totals and printed values can differ from it. Unless a reference "
        "is named, culab does not know the right output, so finding no fault is no proof.");
  if (run.concurrent)
    lines.emplace_back(
        "Cases ran at the same time on several cards or in several jobs. Those on one machine "
        "shared its CPUs, memory and buses, which can slow host work and copies.");
  return lines;
}

}  // namespace

void add_appendix(Document& document, const Run& run) {
  document.add("## Machine", markdown::bullets(machine_lines(run)));
  document.add("## Method", markdown::bullets(method_lines(run)));

  Strings command{"culab run"};
  for (const std::string& word :
       run.source.empty() ? concat({"config.yaml"}, run.options) : run.source)
    command.push_back(shell_word(word));
  document.add("## Run it again");
  if (run.source.empty()) {
    document.add(fmt::format(
        "Save this as `config.yaml`, and run it with culab {}. Sources and data that do not come "
        "with culab are not included: ask the sender to run it again with `--with-source`.",
        markdown::text(run.version)));
  } else {
    document.add(
        fmt::format("The run's folder holds the config that was measured, with its sources and "
                    "data. Run it there with culab {}.",
                    markdown::text(run.version)));
    if (std::ranges::any_of(run.experiments, runs_programs))
      document.add(
          "Files that a program opens or imports as it runs were not copied, so ask the sender for "
          "those.");
  }
  if (contains(run.config, mask_start))
    document.add("First replace each masked value with your own.");
  document.add(markdown::code_block(run.config, "yaml"));
  document.add(markdown::code_block(join(command, " "), "sh"));
}

}  // namespace culab
