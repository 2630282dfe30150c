#include "subject/program/sanitize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"

namespace culab {
namespace {

constexpr std::size_t most_launches = 1000;
constexpr double least_sanitizer_limit = 10, usual_slowdown = 10;
constexpr double share_for_a_pass = 0.6;  // Of what is left of the budget, unless it is the last.
constexpr double least_useful_limit = 0.3;

std::string_view what_it_finds(SanitizerPass pass) {
  return words("Accesses out of bounds", "Leaks on the device heap", "Races in shared memory",
               "Uninitialised reads", "Misused barriers")
      .at(static_cast<std::size_t>(pass));
}

/// A library's kernels are taken on trust. Without a trace, nothing is known and all passes run.
std::vector<SanitizerPass> choose_passes(const std::optional<ProgramTrace>& trace) {
  if (!trace) return {SanitizerPass::memcheck, SanitizerPass::initcheck, SanitizerPass::racecheck};
  if (trace->fault) return {SanitizerPass::memcheck};
  if (std::ranges::none_of(trace->kernels, &KernelSite::own)) return {};
  std::vector<SanitizerPass> passes{SanitizerPass::memcheck, SanitizerPass::initcheck};
  if (std::ranges::any_of(trace->kernels, [](const KernelSite& site) {
        return site.own && site.kernel.shared_bytes > 0;
      }))
    passes.push_back(SanitizerPass::racecheck);
  return passes;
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

bool has_faulted(const Tracing& traced) {
  return traced.trace && traced.trace->fault;
}

/// The tool then fails the launch, and a program may well give up.
bool stops_kernel(const Complaint& complaint) {
  return is_fault(complaint) || (complaint.kind == FindingKind::gpu_fault && !complaint.doubtful);
}

/// The runs of one program under the tool.
struct Passes {
  CheckRuns& checks;
  const os::Command& command;
  const Tracing& traced;
  const Experiment& experiment;
  os::Path tool;
  bool cut = false;  // Only the first launches are watched.

  /// The budget does not bind a pass that the config names.
  [[nodiscard]] double limit_for(SanitizerPass pass, bool last) const {
    double seconds = traced.run.seconds();
    if (cut) seconds = std::min(seconds, time_of_last_watched(traced.trace->timeline));
    const double ample = std::max(least_sanitizer_limit + usual_slowdown * seconds,
                                  experiment.thorough ? experiment.timeout : 0);
    if (std::ranges::count(experiment.sanitize, pass) > 0) return ample;
    return std::min(ample,
                    checks.seconds_left(traced.run.seconds()) * (last ? 1 : share_for_a_pass));
  }

  [[nodiscard]] Diagnosis run(SanitizerPass pass, double limit) const;
};

Diagnosis Passes::run(SanitizerPass pass, double limit) const {
  const std::string remedy =
      experiment.thorough ? "Raise the timeout." : "--thorough gives it longer.";
  if (limit < least_useful_limit) return {pass, {}, "No time was left for it. " + remedy};
  const Sanitizer sanitizer(tool, pass, experiment.thorough);
  Strings prefix = concat(sanitizer.command(pass == SanitizerPass::initcheck ? "yes" : "device"),
                          {"--target-processes=all", "--require-cuda-init=no"});
  if (cut) prefix.push_back(fmt::format("--launch-count={}", most_launches));
  if (!cut && !has_faulted(traced) && pass == SanitizerPass::memcheck)
    prefix.emplace_back("--leak-check=full");
  os::Command watched = command;
  watched.arguments = concat(prefix, command.arguments);

  const CheckRun run = checks.run(name_of(pass), watched, limit, {}, {sanitizer.folder()});
  Diagnosis diagnosis = sanitizer.diagnosis(command.folder, run.err + run.out);
  // The tool turns a signal into an exit code of its own.
  const bool dies_anyway =
      !traced.run.timed_out && (traced.run.exit.signal != 0 || end_alike(run, traced.run));
  const bool died =
      !run.exit.ok() && !dies_anyway && std::ranges::none_of(diagnosis.complaints, stops_kernel);
  if (run.timed_out) {
    diagnosis.problem = fmt::format("It did not finish within {}. {}",
                                    format_quantity(limit, Unit::seconds), remedy);
  } else if (died && diagnosis.problem.empty()) {
    const Strings errors = split(trimmed(run.err), '\n');
    diagnosis.problem = fmt::format(
        "Under the tool, and only there, the program {}.{} The tool needs much more GPU memory "
        "than "
        "the program alone; try a smaller input.",
        describe(run.exit), errors.empty() ? "" : " It said: \"" + errors.back() + "\".");
    // What a program leaves behind as it dies is no leak.
    std::erase_if(diagnosis.complaints,
                  [](const Complaint& complaint) { return complaint.kind == FindingKind::leak; });
  }
  return diagnosis;
}

}  // namespace

void sanitize_program(CheckRuns& checks, const os::Command& command, const Tracing& traced,
                      const Experiment& experiment, Result& result) {
  Observed& observed = *result.program;
  std::vector<SanitizerPass> wanted =
      experiment.quick ? std::vector<SanitizerPass>{} : choose_passes(traced.trace);
  for (const SanitizerPass pass : experiment.sanitize) {
    if (std::ranges::count(wanted, pass) == 0) wanted.push_back(pass);
  }
  if (wanted.empty()) return;
  const auto tool = find_sanitizer();
  std::vector<Diagnosis>& diagnoses = result.diagnoses;
  for (const SanitizerPass pass : wanted)
    diagnoses.push_back({pass, {}, tool ? "It did not run." : sanitizer_not_found});
  if (!tool) return miss(observed, what_the_sanitizer_finds, sanitizer_not_found);

  const Passes passes{checks,
                      command,
                      traced,
                      experiment,
                      *tool,
                      !experiment.thorough && traced.trace && !traced.trace->fault &&
                          traced.trace->kernel_runs > most_launches};
  if (passes.cut)
    miss(observed, "Uninitialised reads, and bad accesses or races after the first 1,000 launches",
         "the sanitizer would take long. --thorough looks for them.");
  // It would miss the writes of later launches.
  const auto is_left_out = [&](SanitizerPass pass) {
    return passes.cut && pass == SanitizerPass::initcheck;
  };
  for (auto next = diagnoses.begin(); next != diagnoses.end(); ++next) {
    const SanitizerPass pass = next->pass;
    if (is_left_out(pass)) {
      next->problem = "It has too many launches. Add --thorough.";
      continue;
    }
    const bool last = std::ranges::all_of(next + 1, diagnoses.end(), is_left_out, &Diagnosis::pass);
    *next = passes.run(pass, passes.limit_for(pass, last));
    // Under the other passes, the same access would only have echoes.
    if (pass == SanitizerPass::memcheck && std::ranges::any_of(next->complaints, is_fault)) {
      diagnoses.erase(next + 1, diagnoses.end());
      return;
    }
    if (!next->problem.empty())
      miss(observed, what_it_finds(pass),
           fmt::format("{} did not complete. {}", name_of(pass), next->problem));
  }
}

}  // namespace culab
