// Chooses the sanitizer's tools for a program, and the launches that each watches.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/system.hpp"
#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"
#include "subject/program/passes/passes.hpp"
#include "subject/program/passes/portions.hpp"

namespace culab {
namespace {

constexpr double least_sanitizer_limit = 10, usual_slowdown = 10;
constexpr double share_for_a_tool = 0.6;   // Of what is left of the budget.
constexpr double share_for_kernels = 0.1;  // The same, for the launches of one run.
constexpr double time_for_tool_to_start = 0.2;
constexpr std::size_t most_faulty_kernels = 3;

ToolCost cost_of(SanitizerTool tool) {
  if (tool == SanitizerTool::racecheck) return {2000, 2e-3, 1.2};
  return {100, 0.2e-3, 0.6};
}

std::vector<Evidence> not_sanitized(const Bench& bench, const std::string& why,
                                    bool optional = false) {
  constexpr const char* what = "Accesses out of bounds, uninitialised reads and races";
  return {only_gap(bench.rows[0], {sanitizer_check, what, why, optional})};
}

/// The budget does not bind a tool that the config names.
bool is_asked_for(const Bench& bench, SanitizerTool tool) {
  return std::ranges::count(bench.experiment.sanitize, tool) > 0;
}

SanitizerRun run_of_program(const Experiment& experiment, SanitizerTool tool) {
  SanitizerRun run{
      .tool = tool,
      .remedy = experiment.thorough ? "Raise the timeout." : "--thorough gives it longer.",
      .flags = {tool == SanitizerTool::initcheck ? "--show-backtrace=yes"
                                                 : "--show-backtrace=device",
                "--target-processes=all", "--require-cuda-init=no"},
      // Or an overrun of a tensor stays within the block that PyTorch has cut it from.
      .environment = {"PYTORCH_NO_CUDA_MEMORY_CACHING=1"}};
  if (tool == SanitizerTool::memcheck) run.flags.emplace_back("--track-stream-ordered-races=all");
  return run;
}

SanitizerRun plan_run(const Bench& bench, SanitizerTool tool, const Portion& portion) {
  const Experiment& experiment = bench.experiment;
  const ProgramTrace* trace = checked_trace(bench);
  SanitizerRun run = run_of_program(experiment, tool);
  run.kernels = portion.symbols;
  if (tool == SanitizerTool::memcheck && trace != nullptr && trace->largest_block > INT32_MAX) {
    // LD_PRELOAD itself cannot hold a path with a space.
    run.environment.push_back("LD_LIBRARY_PATH=" + (os::installation() / "lib/culab").string());
    run.environment.emplace_back("LD_PRELOAD=libculab-spacer.so");
  }
  if (portion.launches > 0) {
    run.flags.push_back(fmt::format("--launch-count={}", portion.launches));
  } else if (tool == SanitizerTool::memcheck && (trace == nullptr || !trace->fault)) {
    run.flags.emplace_back("--leak-check=full");
  }
  run.limit = std::max(least_sanitizer_limit + usual_slowdown * bench.traced->seconds,
                       experiment.thorough ? experiment.timeout : 0);
  const auto needs_racecheck = [](const OwnKernel& kernel) { return kernel.uses_shared_memory; };
  const bool is_last = tool == SanitizerTool::racecheck ||
                       (tool == SanitizerTool::initcheck && trace != nullptr &&
                        std::ranges::none_of(trace->habits.kernels, needs_racecheck));
  if (!is_asked_for(bench, tool))
    run.limit = std::min(run.limit, seconds_left(bench) * (is_last ? 1 : share_for_a_tool));
  return run;
}

Evidence run_tool(Bench& bench, const SanitizerRun& run) {
  const Evidence& row = bench.rows[0];
  if (run.limit >= time_for_tool_to_start + std::min(bench.traced->seconds, 1.0))
    return run_sanitizer(bench, row, run);
  return only_gap(row, sanitizer_gap(run.tool, "No time was left for it. " + run.remedy));
}

double allowance_for(const Bench& bench, SanitizerTool tool) {
  return is_asked_for(bench, tool) ? INFINITY
                                   : share_for_kernels * std::max(1.0, seconds_left(bench));
}

Gap later_launches_gap(SanitizerTool tool) {
  return {sanitizer_check, what_it_finds(tool) + ", in later launches",
          fmt::format("{} watched only the first launches. --thorough watches all.", name_of(tool)),
          true};
}

/// The tool ends the program at its first bad access, so it then goes on without that kernel.
Evidence watch_each(Bench& bench, SanitizerTool tool, std::vector<OwnKernel> kernels) {
  Evidence seen{bench.rows[0].variant};
  for (std::size_t faults = 0; faults < most_faulty_kernels && !kernels.empty();) {
    const Portion portion = portion_out(kernels, cost_of(tool), allowance_for(bench, tool)).front();
    const Evidence more = run_tool(bench, plan_run(bench, tool, portion));
    add_evidence(seen, more);
    if (!more.not_checked.empty()) break;
    if (portion.launches > 0) add_evidence(seen, only_gap(seen, later_launches_gap(tool)));

    const auto has_faulted = [&](const OwnKernel& kernel) {
      return std::ranges::any_of(more.diagnoses.at(0).complaints, [&](const Complaint& complaint) {
        return complaint.kind == FindingKind::out_of_bounds &&
               shorten_kernel_name(complaint.kernel) == short_kernel_name(kernel.symbol.c_str());
      });
    };
    if (std::erase_if(kernels, has_faulted) > 0) {
      ++faults;
    } else {
      std::erase_if(kernels,
                    [&](const OwnKernel& kernel) { return has(portion.symbols, kernel.symbol); });
    }
  }
  return seen;
}

/// It must see every write before a read, so it can only watch all launches from the first on.
Evidence watch_for_unwritten(Bench& bench, const ProgramTrace& trace) {
  constexpr SanitizerTool tool = SanitizerTool::initcheck;
  if (trace.habits.is_python && !bench.experiment.thorough)
    return only_gap(
        bench.rows[0],
        {"initcheck", what_it_finds(tool),
         "initcheck would have to watch every kernel of the libraries too. --thorough runs it.",
         true});
  const OwnKernel all{.launches = trace.kernel_runs, .seconds = trace.kernel_seconds};
  const std::size_t launches =
      portion_out({all}, cost_of(tool), allowance_for(bench, tool)).front().launches;
  Evidence seen = run_tool(bench, plan_run(bench, tool, {.launches = launches}));
  if (launches == 0) return seen;
  for (Diagnosis& diagnosis : seen.diagnoses)
    std::erase_if(diagnosis.complaints,
                  [](const Complaint& complaint) { return complaint.by_host; });
  seen.not_checked.push_back(later_launches_gap(tool));
  return seen;
}

Evidence watch_shared_memory(Bench& bench, std::vector<OwnKernel> kernels) {
  Evidence seen{bench.rows[0].variant};
  for (const OwnKernel& kernel : kernels) {
    if (kernel.hands_over && kernel.uses_shared_memory)
      seen.not_checked.push_back(hand_over_gap(short_kernel_name(kernel.symbol.c_str())));
  }
  std::erase_if(kernels, [](const OwnKernel& kernel) {
    return !kernel.uses_shared_memory || kernel.hands_over;
  });
  add_evidence(seen, watch_each(bench, SanitizerTool::racecheck, kernels));
  return seen;
}

/// Without a trace, nothing is known, and a tool watches all kernels. So does one that is asked
/// for. Otherwise a library's kernels are taken on trust.
Evidence apply_tool(Bench& bench, SanitizerTool tool) {
  const ProgramTrace* trace = checked_trace(bench);
  if (trace == nullptr || trace->fault || is_asked_for(bench, tool))
    return run_tool(bench, plan_run(bench, tool, {}));
  const std::vector<OwnKernel>& kernels = trace->habits.kernels;
  if (kernels.empty()) return {bench.rows[0].variant};
  if (tool == SanitizerTool::initcheck) return watch_for_unwritten(bench, *trace);
  if (tool == SanitizerTool::racecheck) return watch_shared_memory(bench, kernels);
  return watch_each(bench, tool, kernels);
}

/// Nothing if the tools can run.
std::optional<std::vector<Evidence>> find_reason_not_to_sanitize(const Bench& bench) {
  if (bench.experiment.quick && bench.experiment.sanitize.empty())
    return not_sanitized(bench, "this was a quick run.", true);
  const Attempt& traced = *bench.traced;
  if (!traced.refusal.empty()) return not_sanitized(bench, traced.refusal);
  const ProgramTrace* trace = checked_trace(bench);
  const bool tracer_failed = !traced.rows.empty() && find_required_gap(traced.rows[0]) != nullptr;
  const bool has_work = trace != nullptr ? trace->fault || !trace->habits.kernels.empty() ||
                                               !bench.experiment.sanitize.empty()
                                         : tracer_failed;
  if (trace == nullptr && !tracer_failed)
    return std::vector<Evidence>{};  // It made no call to CUDA.
  if (traced.lost && traced.seconds >= bench.job.limit)
    return not_sanitized(bench, "it did not finish.");
  if (!has_work) return std::vector<Evidence>{};
  if (!find_sanitizer()) return not_sanitized(bench, sanitizer_not_found);
  return std::nullopt;
}

}  // namespace

std::vector<Evidence> check_accesses_first(Bench& bench) {
  if (bench.experiment.quick || is_asked_for_more(bench.experiment) || !find_sanitizer()) return {};
  SanitizerRun run = run_of_program(bench.experiment, SanitizerTool::memcheck);
  run.limit = std::min(bench.job.limit, seconds_left_to_confirm(bench));
  run.left_out = {"_ZN2at6native", "at_cuda_detail", "cublas", "cudnn",
                  "cutlass_80",    "nccl",           "nvjet",  "xmma"};
  Evidence seen = run_sanitizer(bench, bench.rows[0], run);
  for (Diagnosis& diagnosis : seen.diagnoses)
    std::erase_if(diagnosis.complaints,
                  [](const Complaint& complaint) { return complaint.foreign; });
  return {seen};
}

std::vector<Evidence> check_accesses(Bench& bench) {
  if (!bench.rows[0].diagnoses.empty()) return {};
  if (const auto gaps = find_reason_not_to_sanitize(bench)) return *gaps;
  if (bench.experiment.quick && !is_asked_for(bench, SanitizerTool::memcheck)) return {};
  return {apply_tool(bench, SanitizerTool::memcheck)};
}

std::vector<Evidence> sanitize_further(Bench& bench) {
  // Under the other tools, a bad access would only have echoes.
  if (find_reason_not_to_sanitize(bench) || has_sanitizer_fault(bench.rows[0])) return {};
  const ProgramTrace* trace = checked_trace(bench);
  std::vector<SanitizerTool> tools;
  if (!bench.experiment.quick && (trace == nullptr || !trace->fault))
    tools = {SanitizerTool::initcheck, SanitizerTool::racecheck};
  for (const SanitizerTool tool : bench.experiment.sanitize) {
    if (tool != SanitizerTool::memcheck && std::ranges::count(tools, tool) == 0)
      tools.push_back(tool);
  }
  std::vector<Evidence> seen;
  seen.reserve(tools.size());
  for (const SanitizerTool tool : tools) seen.push_back(apply_tool(bench, tool));
  return seen;
}

std::vector<Evidence> note_late_kernels(Bench& bench) {
  const Evidence& row = bench.rows[0];
  if (bench.experiment.quick || !row.diagnoses.empty() || find_sanitizer_gap(row) != nullptr ||
      !row.program || !row.program->trace || row.program->trace->kernels.empty())
    return {};
  if (std::ranges::none_of(row.program->trace->kernels, &KernelSite::own))
    return not_sanitized(
        bench, "all of its kernels come from libraries, which culab does not check by default.",
        true);
  return not_sanitized(
      bench,
      fmt::format("it launched no kernel of its own in the first {}. --thorough waits for one.",
                  format_quantity(bench.traced->seconds, Unit::seconds)));
}

}  // namespace culab
