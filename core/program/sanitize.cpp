#include "program/sanitize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "build/toolkit.hpp"
#include "passes/sanitizer.hpp"
#include "program/watch.hpp"

namespace culab {
namespace {

constexpr std::size_t most_launches = 1000;
constexpr double least_sanitizer_limit = 10, usual_slowdown = 10;

std::string_view what_it_finds(Pass pass) {
  return words("Accesses out of bounds", "Leaks on the device heap", "Races in shared memory",
               "Uninitialised reads", "Misused barriers")
      .at(static_cast<std::size_t>(pass));
}

/// A library's kernels are taken on trust. Without a trace, nothing is known and all passes run.
std::vector<Pass> choose_passes(const std::optional<ProgramTrace>& trace) {
  if (!trace) return {Pass::memcheck, Pass::initcheck, Pass::racecheck};
  if (trace->fault) return {Pass::memcheck};
  if (std::ranges::none_of(trace->kernels, &KernelSite::own)) return {};
  std::vector<Pass> passes{Pass::memcheck, Pass::initcheck};
  if (std::ranges::any_of(trace->kernels, [](const KernelSite& site) {
        return site.own && site.kernel.shared_bytes > 0;
      }))
    passes.push_back(Pass::racecheck);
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

Diagnosis run_pass(const os::Path& tool, Pass pass, os::Command command, const Strings& options,
                   double limit, bool thorough) {
  const Sanitizer sanitizer(tool, pass, thorough);
  command.arguments =
      concat(concat(sanitizer.command(pass == Pass::initcheck ? "yes" : "device"), options),
             command.arguments);
  const bool timed_out = watch(command, limit).timed_out;
  Diagnosis diagnosis = sanitizer.diagnosis(command.folder);
  if (timed_out)
    diagnosis.problem =
        fmt::format("It did not finish within {}.", format_quantity(limit, Unit::seconds));
  return diagnosis;
}

}  // namespace

void sanitize_program(const os::Command& command, double seconds, const Experiment& experiment,
                      Result& result) {
  Observed& observed = *result.program;
  std::vector<Pass> passes = choose_passes(observed.trace);
  for (const Pass pass : experiment.sanitize) {
    if (std::ranges::count(passes, pass) == 0) passes.push_back(pass);
  }
  const auto leave_out = [&](std::string_view what, std::string_view why) {
    observed.not_looked_for.push_back(fmt::format("{}: {}", what, why));
  };
  const auto record_not_run = [&](Pass pass, const std::string& why) {
    result.diagnoses.push_back({.pass = pass, .problem = why});
  };
  if (passes.empty() && !observed.trace->kernels.empty())
    return leave_out(what_the_sanitizer_finds, "all its kernels are a library's.");
  const auto tool = find_sanitizer();
  if (!tool && !passes.empty()) {
    for (const Pass pass : passes) record_not_run(pass, sanitizer_not_found);
    return leave_out(what_the_sanitizer_finds, sanitizer_not_found);
  }

  const bool faulted = observed.trace && observed.trace->fault;
  const bool cut = !experiment.thorough && !faulted && observed.trace &&
                   observed.trace->kernel_runs > most_launches;
  if (cut) seconds = std::min(seconds, time_of_last_watched(observed.trace->timeline));
  const double limit = std::max(least_sanitizer_limit + usual_slowdown * seconds,
                                experiment.thorough ? experiment.timeout : 0);
  if (cut) {
    leave_out("Uninitialised reads, and bad accesses or races after the first 1,000 launches",
              "the sanitizer would take long. --thorough looks for them.");
    std::erase(passes, Pass::initcheck);  // It would miss the writes of later launches.
    record_not_run(Pass::initcheck, "It has too many launches. Add --thorough.");
  }
  for (const Pass pass : passes) {
    Strings options{"--target-processes=all", "--require-cuda-init=no"};
    if (cut) options.push_back(fmt::format("--launch-count={}", most_launches));
    if (!cut && !faulted && pass == Pass::memcheck) options.emplace_back("--leak-check=full");
    const Diagnosis& diagnosis = result.diagnoses.emplace_back(
        run_pass(*tool, pass, command, options, limit, experiment.thorough));
    // Under the other passes, the same access would only have echoes.
    if (pass == Pass::memcheck && std::ranges::any_of(diagnosis.complaints, is_fault)) return;
    if (!diagnosis.problem.empty())
      leave_out(what_it_finds(pass),
                fmt::format("{} did not complete. {}", name_of(pass), diagnosis.problem));
  }
}

}  // namespace culab
