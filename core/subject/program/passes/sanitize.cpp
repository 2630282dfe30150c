#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"
#include "subject/program/passes/passes.hpp"

namespace culab {
namespace {

constexpr std::size_t most_launches = 1000;
constexpr double least_sanitizer_limit = 10, usual_slowdown = 10;
constexpr double share_for_a_tool = 0.6;  // Of what is left of the budget, unless it is the last.
constexpr double least_useful_limit = 0.3;

std::vector<Evidence> not_sanitized(const Bench& bench, const std::string& why,
                                    bool optional = false) {
  constexpr const char* what = "Accesses out of bounds, uninitialised reads and races";
  return {only_gap(bench.rows[0], {sanitizer_check, what, why, optional})};
}

/// A library's kernels are taken on trust. Without a trace, nothing is known and all tools run.
std::vector<SanitizerTool> usual_tools(const ProgramTrace* trace) {
  if (trace == nullptr)
    return {SanitizerTool::memcheck, SanitizerTool::initcheck, SanitizerTool::racecheck};
  if (trace->fault) return {SanitizerTool::memcheck};
  if (std::ranges::none_of(trace->kernels, &KernelSite::own)) return {};
  std::vector<SanitizerTool> tools{SanitizerTool::memcheck, SanitizerTool::initcheck};
  if (std::ranges::any_of(trace->kernels, [](const KernelSite& site) {
        return site.own && site.kernel.shared_bytes > 0;
      }))
    tools.push_back(SanitizerTool::racecheck);
  return tools;
}

/// About when the last kernel that the tool will watch has ended. It would run on for nothing.
double time_of_last_watched(const Timeline& timeline) {
  std::vector<TimelineSpan> spans = timeline.spans;
  std::ranges::sort(spans, {}, &TimelineSpan::end);
  std::size_t kernels = 0;
  for (const TimelineSpan& span : spans) {
    if (span.use == Use::kernels) kernels += span.count;
    if (kernels >= most_launches) return span.end;
  }
  return INFINITY;
}

/// Whether only the first launches are to be watched.
bool has_too_many_launches(const Bench& bench) {
  const ProgramTrace* trace = checked_trace(bench);
  return !bench.experiment.thorough && trace != nullptr && !trace->fault &&
         trace->kernel_runs > most_launches;
}

/// The budget does not bind a tool that the config names.
SanitizerRun plan_run(const Bench& bench, SanitizerTool tool, bool last) {
  const Experiment& experiment = bench.experiment;
  const ProgramTrace* trace = checked_trace(bench);
  SanitizerRun run{
      .tool = tool,
      .remedy = experiment.thorough ? "Raise the timeout." : "--thorough gives it longer.",
      .flags = {
          tool == SanitizerTool::initcheck ? "--show-backtrace=yes" : "--show-backtrace=device",
          "--target-processes=all", "--require-cuda-init=no"}};
  double seconds = bench.traced->seconds;
  if (has_too_many_launches(bench)) {
    seconds = std::min(seconds, time_of_last_watched(trace->timeline));
    run.flags.push_back(fmt::format("--launch-count={}", most_launches));
  } else if (tool == SanitizerTool::memcheck && (trace == nullptr || !trace->fault)) {
    run.flags.emplace_back("--leak-check=full");
  }
  run.limit = std::max(least_sanitizer_limit + usual_slowdown * seconds,
                       experiment.thorough ? experiment.timeout : 0);
  if (std::ranges::count(experiment.sanitize, tool) == 0)
    run.limit = std::min(
        run.limit, seconds_left(bench, bench.traced->seconds) * (last ? 1 : share_for_a_tool));
  return run;
}

std::vector<Evidence> run_tools(Bench& bench, std::vector<SanitizerTool> tools) {
  const Evidence& row = bench.rows[0];
  std::vector<Evidence> seen;
  if (has_too_many_launches(bench)) {
    std::erase(tools, SanitizerTool::initcheck);  // It would miss the writes of later launches.
    seen.push_back(only_gap(
        row, {sanitizer_check,
              "Uninitialised reads, and bad accesses or races after the first 1,000 launches",
              "the sanitizer would take long. --thorough looks for them."}));
  }
  for (const SanitizerTool& tool : tools) {
    const SanitizerRun run = plan_run(bench, tool, &tool == &tools.back());
    if (run.limit < least_useful_limit) {
      seen.push_back(only_gap(row, sanitizer_gap(tool, "No time was left for it. " + run.remedy)));
      continue;
    }
    const Evidence& more = seen.emplace_back(run_sanitizer(bench, row, run));
    // Under the other tools, the same access would only have echoes.
    if (tool == SanitizerTool::memcheck && !more.diagnoses.empty() &&
        std::ranges::any_of(more.diagnoses[0].complaints, is_fault))
      break;
  }
  return seen;
}

}  // namespace

std::vector<Evidence> sanitize_program(Bench& bench) {
  const Experiment& experiment = bench.experiment;
  if (experiment.quick && experiment.sanitize.empty())
    return not_sanitized(bench, "this was a quick run.", true);
  const Attempt& traced = *bench.traced;
  if (!traced.refusal.empty()) return not_sanitized(bench, traced.refusal);
  const ProgramTrace* trace = checked_trace(bench);
  const bool tracer_failed = !traced.rows.empty() && find_required_gap(traced.rows[0]) != nullptr;
  if (trace == nullptr && !tracer_failed) return {};  // It made no call to CUDA.
  if (traced.lost && traced.seconds >= bench.job.limit)
    return not_sanitized(bench, "it did not finish.");

  std::vector<SanitizerTool> tools =
      experiment.quick ? std::vector<SanitizerTool>{} : usual_tools(trace);
  for (const SanitizerTool tool : experiment.sanitize) {
    if (std::ranges::count(tools, tool) == 0) tools.push_back(tool);
  }
  if (tools.empty()) return {};
  return find_sanitizer() ? run_tools(bench, tools) : not_sanitized(bench, sanitizer_not_found);
}

std::vector<Evidence> note_late_kernels(Bench& bench) {
  const Evidence& row = bench.rows[0];
  if (bench.experiment.quick || !row.diagnoses.empty() || find_sanitizer_gap(row) != nullptr ||
      !row.program || !row.program->trace || row.program->trace->kernels.empty())
    return {};
  if (std::ranges::none_of(row.program->trace->kernels, &KernelSite::own))
    return not_sanitized(bench, "all its kernels are a library's.", true);
  return not_sanitized(
      bench,
      fmt::format("it launched no kernel of its own in the first {}. --thorough waits for one.",
                  format_quantity(bench.traced->seconds, Unit::seconds)));
}

}  // namespace culab
